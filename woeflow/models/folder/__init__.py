"""The model folder: its format, reading and writing it, and opening older formats."""
