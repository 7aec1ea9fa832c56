"""Column subtraction by simulated students with hidden bugs, after Behavior-Probe."""
