"""Predictors that serve any track: chat models, the user's own code, and replies made elsewhere."""
