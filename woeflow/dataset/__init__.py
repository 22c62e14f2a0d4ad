"""Loans in memory: columns, outcomes, folds, and typing a cell."""
