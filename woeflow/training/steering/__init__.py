"""What the analyst fixes on a card: its features, points set by hand, and what joins the riskiest bin."""
