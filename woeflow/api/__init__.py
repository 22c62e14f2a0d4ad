"""The Python API: the library on pandas frames."""
