"""Bins: searching for them, applying them, and their WOE and IV."""
