"""What lasts. The store keeps records and knows no rule."""
