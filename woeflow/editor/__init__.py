"""`woeflow edit`: a local page on which the analyst shapes the card. Its only output is params.yaml."""
