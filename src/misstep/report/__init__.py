"""Scores of runs, and the forms they are shown in."""
