class ProfileConverter:
    """A shared profile's id in a URL, or `mine` for None."""

    regex = "mine|[0-9]{1,18}"

    def to_python(self, value: str) -> int | None:
        if value == "mine":
            return None
        return int(value)

    def to_url(self, value: int | str | None) -> str:
        return str(value or "mine")
