"""The plain text of a part of a document's tree."""

from urllib.parse import unquote

from memories.imports.markdown import cutting
from memories.imports.markdown.markup import ADDRESS_CHARS, STRUCK, Node
from memories.imports.markdown.tags import BLOCKS

MARKS = {"code": "`"} | dict.fromkeys(STRUCK, cutting.STRIKE)


def line_of(node: Node) -> str:
    return " ".join(_raw(node).split())


def text_of(node: Node) -> str:
    lines = (" ".join(line.split()) for line in _raw(node).split("\n"))
    return "\n".join(filter(None, lines))


def verbatim(node: Node | str) -> str:
    if isinstance(node, str):
        return node
    if node.tag == "br":
        return "\n"
    inner = "".join(map(verbatim, node.children))
    if node.tag in STRUCK:
        return f"{cutting.STRIKE}{inner}{cutting.STRIKE}"
    return inner


def is_bold(node: Node) -> bool:
    shown = [child for child in node.children if _raw(child).strip(" \n:：")]
    return len(shown) == 1 and isinstance(shown[0], Node) and shown[0].tag in ("b", "strong")


def is_picture(node: Node | str) -> bool:
    if isinstance(node, str):
        return not node.strip()
    return node.tag == "figcaption" or all(map(is_picture, node.children))


def _raw(node: Node | str) -> str:
    if isinstance(node, str):
        return node.replace("\n", " ")
    inner = "".join(map(_raw, node.children))
    if node.tag == "br" or node.tag in BLOCKS:
        return f"\n{inner}\n"
    if node.tag == "img":
        return node.attributes.get("alt", "")
    if node.tag == "a":
        return _link(inner, node.attributes.get("href", ""))
    if node.tag == "sup":
        return f"^{inner}"
    if not inner.strip():
        return inner
    mark = MARKS.get(node.tag, "")
    return f"{mark}{inner}{mark}"


def _link(text: str, address: str) -> str:
    address = address.removeprefix("mailto:")
    leads_elsewhere = 0 < len(address) <= ADDRESS_CHARS and not address.startswith("#")
    if leads_elsewhere and text.strip() not in (address, unquote(address)):
        return f"{text} ({address})"
    return text
