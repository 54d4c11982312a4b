"""These files run inside Open WebUI, not here. Each is pasted or uploaded alone, so each is self-contained."""
