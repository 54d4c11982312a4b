"""The panel under an answer. What it shows is decided here, and the plugin only draws it."""
