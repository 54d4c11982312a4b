"""Takes off what an agent's runner wraps a message in: who sent it, where and when."""

import regex

# Parts of a field's name.
ENVELOPE_WORDS = (
    *("id", "ids", "sender", "from", "author", "user", "username", "label", "source"),
    *("channel", "chat", "conversation", "thread", "session", "message", "guild", "group"),
    *("platform", "surface", "ts", "timestamp", "time", "sent", "received"),
)
LABEL = r"(?P<label>[^\n]{1,120}+)(?<=:|\])\r?\n"
FENCED = r"```\w*+\r?\n(?P<body>(?:(?!```)[^\n]*+\n)*+)```"
FRONT_MATTER = r"---\r?\n(?P<body>(?:(?!---)[^\n]*+\n)*+)---"
OBJECT = r"(?P<body>(?P<object>\{(?:[^{}]++|(?&object))*+\}))"
FIELD_LINES = r"(?P<body>(?:[ \t*-]*+\w[\w -]{0,30}+[:=] ?[^\n]{1,100}+\n){2,}+)(?=\r?\n)"
TAGGED = r"<(?P<label>[\w-]++)[^<>]*+>(?P<body>.*?)</(?P=label)>"
BRACKETED = r"\[(?P<stamp>[^\[\]\n]{1,200}+)\](?!\()"
OPENING = regex.compile(
    rf"\s*+(?:(?:{LABEL})?(?:{FENCED}|{OBJECT}|{FIELD_LINES})|{FRONT_MATTER}|{TAGGED}|{BRACKETED})",
    regex.DOTALL,
)
# These say what they are, so they go wherever they stand, as in several queued messages.
DECLARED = regex.compile(
    rf"^(?=[^\n]{{0,100}}\(untrusted[^\n]{{0,40}}\):\r?\n){LABEL}{FENCED}", regex.MULTILINE
)
METADATA = regex.compile(r"meta-?data|envelope", regex.IGNORECASE)
FIELD = regex.compile(r"""(?:^[ \t*-]*+|[{,<]\s*+)["']?+(\w[\w -]{0,30}+)["']?+ ?[:=>]""", regex.M)
NAME_PART = regex.compile(r"\p{Lu}?\p{Ll}++|\p{Lu}++")
STAMP = regex.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d|(?:\b|_)id ?[:=]", regex.IGNORECASE)


def opened(text: str) -> str:
    """In doubt a block stays, since it may be the very thing to remember."""
    said = DECLARED.sub("", text)
    start = 0
    while (block := OPENING.match(said, start)) and _is_envelope(block):
        start = block.end()
    return said[start:].strip() or text


def _is_envelope(block: regex.Match[str]) -> bool:
    if block["stamp"]:
        return bool(STAMP.search(block["stamp"]))
    label = block["label"] or ""
    is_a_sentence = len(label.split()) > 4
    if is_a_sentence:
        return False
    if METADATA.search(label):
        return True
    fields = FIELD.findall(block["body"])
    routing = [field for field in fields if _is_routing(field)]
    return len(routing) >= 2 and len(routing) > len(fields) / 2


def _is_routing(field: str) -> bool:
    return any(part.lower() in ENVELOPE_WORDS for part in NAME_PART.findall(field))
