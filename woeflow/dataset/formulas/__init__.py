"""Formulas in a small subset of SQL: `parse` makes a tree of the text, and `evaluate` a column of the tree."""
