"""Open WebUI: its plugins, the commands that install them, and the routes that serve it."""
