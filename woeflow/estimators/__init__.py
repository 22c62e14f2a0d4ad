"""The Python API: the library on pandas frames, in scikit-learn's style."""
