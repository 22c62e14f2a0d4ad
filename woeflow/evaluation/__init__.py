"""Metrics, statistical tests and stability."""
