"""A points card as SQL or PMML."""
