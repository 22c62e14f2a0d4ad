"""Bins, and their weight of evidence (WOE) and information value (IV)."""
