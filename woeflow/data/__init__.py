"""Reading a table as it was saved, typing its columns and splitting its rows."""
