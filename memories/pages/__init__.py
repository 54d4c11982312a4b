"""The web pages: thin doors onto the domain's functions."""
