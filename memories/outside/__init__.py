"""Keeps a service that has stopped answering from holding the web server's threads."""
