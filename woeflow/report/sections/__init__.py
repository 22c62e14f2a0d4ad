"""The sections of the model report. Each turns `Facts` into a `Section`."""
