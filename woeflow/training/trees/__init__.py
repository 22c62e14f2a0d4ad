"""What the families of tree models share."""
