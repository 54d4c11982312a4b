import regex


def _rules(table: dict[str, str]) -> list[tuple[regex.Pattern[str], str]]:
    return [
        (regex.compile(pattern, regex.IGNORECASE), replacement)
        for pattern, replacement in table.items()
    ]


USER = r"^(?:the )?user"
FIRST_PERSON = _rules(
    {
        r"(?:^|\bthe )user['’]s\b": "my",
        rf"{USER} is\b": "I am",
        rf"{USER} was\b": "I was",
        rf"{USER} has\b": "I have",
        rf"{USER} does": "I do",
        rf"{USER} (\w+[^s])s\b": r"I \1",
        rf"{USER}\b": "I",
        r"\bthe user\b": "me",
        r"^(?:der|die) (?:be)?nutzer(?:in)?\b": "Ich",
        r"\bde[smnr] (?:be)?nutzer(?:in|s)?\b": "mir",
        r"^(?:el|la) usuari[oa]\b": "Yo",
        r"^[oa] usuári[oa]\b": "Eu",
        r"^l['’]utilisat(?:eur|rice)\b": "Je",
        r"^пользователь\b": "Я",
        r"\bу пользователя\b": "у меня",
        r"^用户": "我",
    }
)
THIRD_PERSON = _rules(
    {
        r"\bi(?: am|['’]m)\b": "User is",
        r"\bi(?: have|['’]ve)\b": "User has",
        r"\bi['’]d\b": "User would",
        r"\bi['’]ll\b": "User will",
        r"\bmy\b": "User's",
        r"\b(?:i|me|the user)\b": "User",
    }
)
