"""How the time grows with ten times the work."""

HEADING = ("Work", "Small", "Ten times", "Ratio")


def table(rows):
    """Markdown, from each piece of work's name and its seconds at both sizes."""
    lines = [HEADING, ("---",) * len(HEADING)]
    for name, small, large in rows:
        lines.append((name, f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}"))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def rows():
    return []
