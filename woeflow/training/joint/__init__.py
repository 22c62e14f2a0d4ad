"""The joint fit of a card's points."""
