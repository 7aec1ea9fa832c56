"""Builds a program, runs it on each test in a sandbox, and says what happened."""
