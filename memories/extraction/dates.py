"""Pins down the relative dates that an LLM, or a quoted sentence, leaves in a memory."""

from datetime import date, timedelta

import regex

DAYS_AHEAD = {
    "the day before yesterday": -2,
    "the day after tomorrow": 2,
    **dict.fromkeys(["yesterday", "last night", "gestern", "ayer", "ontem", "вчера"], -1),
    **dict.fromkeys(["today", "tonight", "heute", "hoy", "hoje", "aujourd'hui", "сегодня"], 0),
    **dict.fromkeys(["tomorrow", "demain", "amanhã", "завтра"], 1),
}
# A capital inside a sentence makes it a name, such as the song Yesterday.
RELATIVE = regex.compile(r"^(?i:\L<days>)\b(?! \()|\b\L<days>\b(?! \()", days=list(DAYS_AHEAD))


def resolve(text: str, said_on: date) -> str:
    """Adds the date and keeps the word, which suits any language: "yesterday (2024-03-09)"."""

    def with_date(match: regex.Match[str]) -> str:
        word = match[0]
        day = said_on + timedelta(days=DAYS_AHEAD.get(word.lower(), 0))
        return f"{word} ({day})"

    return RELATIVE.sub(with_date, text)
