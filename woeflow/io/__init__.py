"""Reading a table as it was saved, splitting its rows, and writing samples and scores."""
