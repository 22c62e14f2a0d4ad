"""Scoring new applicants, and monitoring them."""
