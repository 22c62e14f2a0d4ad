"""Fitted bins: their settings, applying them, and their WOE and IV."""
