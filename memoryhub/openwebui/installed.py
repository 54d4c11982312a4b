"""What is amiss with the plugins in an Open WebUI, going by the events plugin's report."""

from collections.abc import Iterator
from typing import Any

from memoryhub.openwebui.plugin import EVENTS, PLUGINS, numbers

Report = dict[str, Any]

# These are the admin's choices, which `connect` leaves alone.
FILTER_IS_IDLE = {
    "disabled": "Its filter's `enabled` valve is off. See Admin Panel > Functions > MemoryHub.",
    "on no model": "No model has its filter. Make it global in Admin Panel > Functions.",
}


def advice(url: str) -> str:
    return f"Run: memoryhub connect {url}"


def problem(report: Report, url: str) -> str:
    """With what to do about it. Blank means that all is well."""
    # The first events plugin reports no versions.
    versions = report.get("versions", ["1.0.0"])
    sentences = list(_faults(report, versions))
    if any(map(_is_newer, versions)):
        sentences.append(
            f"Upgrade MemoryHub, or go back to its own plugins: memoryhub connect {url}"
        )
    elif sentences:
        sentences.append(advice(url))
    states = {plugin["state"] for plugin in report.get("plugins", [])}
    idle = [sentence for state, sentence in FILTER_IS_IDLE.items() if state in states]
    return " ".join(idle + sentences)


def _faults(report: Report, versions: list[str]) -> Iterator[str]:
    if "plugins" not in report:  # An events plugin before 2.0.0 doesn't say which is which.
        if not report["filter"]:
            yield "Its filter is off or was changed."
        yield f"Its plugins are out of date (version {', '.join(versions)})."
        return
    for name in (plugin.name for plugin in PLUGINS):
        copies = [copy for copy in report["plugins"] if copy["name"] == name]
        in_use = [copy for copy in copies if copy["state"] != "off"]
        if not copies:
            yield f"Its {name} plugin is missing, or has another address or key."
        elif not in_use:
            yield f"Its {name} plugin is switched off."
        for version in sorted({copy["version"] for copy in in_use} - {EVENTS.version}):
            yield f"Its {name} plugin is {_age(version)} (version {version or 'unknown'})."


def _age(version: str) -> str:
    if _is_newer(version):
        return "newer than this MemoryHub"
    return "out of date"


def _is_newer(version: str) -> bool:
    return numbers(version) > numbers(EVENTS.version)
