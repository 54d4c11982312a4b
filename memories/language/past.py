"""Tells a question about how things used to be."""


def is_asked_about(text: str) -> bool:
    return "used to" in text.lower()
