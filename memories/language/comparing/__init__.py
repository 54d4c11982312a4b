"""Differences between two statements that the models overlook."""
