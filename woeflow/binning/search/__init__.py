"""Searching for bins. Only fitting imports this, and with it numba."""
