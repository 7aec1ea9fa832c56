"""Finds which catalogued bugs explain a pupil's answers, and what to ask to be surer."""
