"""The domain: what is remembered, and how it is recalled, retained, curated and forgotten."""
