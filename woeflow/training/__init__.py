"""Fitting, validating and calibrating each family of models."""
