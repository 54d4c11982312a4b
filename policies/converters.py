class ProfileConverter:
    """A shared profile's id in a URL, or `mine` for None."""

    regex = "mine|[0-9]{1,18}"

    def to_python(self, value: str) -> int | None:
        return None if value == "mine" else int(value)

    def to_url(self, value: int | str | None) -> str:
        return str(value or "mine")
