"""Finds the secrets that their form gives away, with no label."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import regex
from django.conf import settings
from kingfisher_sdk import Rules, Scanner

Span = tuple[int, int]

# The scanner wants a vendor's exact length and checksum. These count when mistyped or cut short
# too, and some it doesn't know.
PREFIXES = """
    sk- sk_ rk- rk_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxa- xoxb- xoxe- xoxp- xoxr- xoxs-
    hf_ mh_ npm_ pypi- AIza gsk_ tvly- pplx- xai- r8_ nvapi- csk- fw_ jina_ fc- pcsk_ lsv2_
    GOCSPX- ya29. whsec_ tskey- SG. hvs. shpat_ dop_v1_
"""
# Each of these matches the secret alone: \K drops what leads up to it.
PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?s:.*?)(?:-----END [A-Z ]{0,40}-----|\Z)"
)
IN_A_URL = r"://[^\s:/@]{0,100}:\K[^\s/]{1,200}(?=@[\w\[])"
IN_A_HEADER = r"\b(?i:bearer|authorization: basic) \K(?=\S{0,60}[\d=])[\w.~+/=-]{12,}"
PREFIXED = r"\L<prefixes>(?=[\w.-]{0,60}[\dA-Z])[\w-]{16,}(?:\.[\w-]{6,})*"
AWS_ID = r"(?:AKIA|ASIA)[A-Z\d]{16}"
JWT = r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"
# An id and its secret, as Discord, Telegram and Zhipu issue them. In an address it is a file.
IN_PARTS = r"(?<![/.])(?P<parts>(?:[\w-]{20,}+\.|\d{8,12}:)(?:[\w-]{6}\.)?[\w-]{16,}+)"
# The last four all start so, and ordinary words are spared the trying of each.
LONG_WORD = r"(?<![\w-])(?=[\w.:-]{16})"
KEY = regex.compile(
    rf"{PRIVATE_KEY}|{IN_A_URL}|{IN_A_HEADER}|{LONG_WORD}(?:{PREFIXED}|{AWS_ID}|{JWT}|{IN_PARTS})",
    regex.ASCII,
    prefixes=PREFIXES.split(),
)
# The share of neighbouring characters that differ in kind. It is 0.6 by chance, and less in names.
RANDOM_CHANGES = 0.35


@cache
def scanner() -> Scanner:
    """Kingfisher's rules, which take seconds to compile. Scanning asks no provider."""
    return Scanner(Rules(cache_dir=settings.CACHE_DIR / "secret-rules"), base64=False)


def spans(text: str) -> Iterator[Span]:
    for match in KEY.finditer(text):
        if not match["parts"] or looks_random(match["parts"]):
            yield match.span()
    yield from _scanned(text)


def looks_random(word: str) -> bool:
    kinds = [(sign.isdigit(), sign.isupper()) for sign in word if sign.isalnum()]
    changes = sum(first != second for first, second in pairwise(kinds))
    return changes > RANDOM_CHANGES * len(kinds)


def _scanned(text: str) -> Iterator[Span]:
    # One byte for each character, so that the scanner's offsets are the text's.
    for finding in scanner().scan(text.encode("ascii", "replace")):
        # Of an address we mask only the password, since the host is worth remembering.
        if finding.visible and "@" not in finding.secret:
            yield finding.location["start_offset"], finding.location["end_offset"]
