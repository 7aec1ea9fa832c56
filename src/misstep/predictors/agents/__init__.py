"""Agent programs as predictors, each task in a sandbox of its own."""
