"""Reads zips as streams, within the stated limits."""
