"""AUC, PSI and calibration tests: arrays in, numbers out."""
