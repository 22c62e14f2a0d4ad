"""One script for each stage of dvc.yaml: read the parameters and inputs, call woeflow, write the outputs."""

import gc

# Importing the libraries makes a million objects that all stay; looking for garbage among them is wasted time.
gc.set_threshold(200_000)
