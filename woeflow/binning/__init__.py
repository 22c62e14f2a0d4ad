"""Searching for bins."""
