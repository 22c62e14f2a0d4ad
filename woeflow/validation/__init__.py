"""Comparing and monitoring models, as data."""
