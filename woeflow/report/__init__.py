"""Charts, and the model report as HTML and Excel."""
