"""Thin adapters for other harnesses."""
