"""One module a format, each with a `Reader`."""
