"""Released names that the product no longer uses. Only `aliases` leads here."""
