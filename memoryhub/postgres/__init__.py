"""The private Postgres that runs when no outside one is set."""
