"""The site: settings, processes, accounts and the ways of connecting."""
