"""Runs hostile programs confined by Landlock, seccomp and resource limits: no root, no install."""
