"""Reads the files of My Activity in Google Takeout, whichever product they tell of."""
