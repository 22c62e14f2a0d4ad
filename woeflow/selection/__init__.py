"""Choosing features: by IV, by a forest, and merging the two."""
