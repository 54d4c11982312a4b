"""Reads what a person says about how they want to be answered."""
