"""Everything about Open WebUI: the plugins that run inside it, installing them, and the routes that they call."""
