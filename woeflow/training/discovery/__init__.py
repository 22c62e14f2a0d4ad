"""The search for ratios, differences and two-feature terms that add to a card."""
