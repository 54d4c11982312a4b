"""Masks passwords, tokens, private keys and card numbers."""

import regex

from memories.language.words import stems

MASK = "[secret]"

LABEL = (
    r"pass(?:word|wd|phrase|code|wort)|kennwort|contraseña|senha|mot de passe|wachtwoord|пароль|密码|パスワード"
    r"|(?:api|access|secret|private|licen[cs]e)[ _-]?key|(?:client|api|app|jwt)[ _-]?secret"
    r"|(?:api|access|auth|bearer|refresh|session|bot)[ _-]?token|(?:recovery|seed) phrase"
)
LABELLED = rf"(?<![a-z])(?:{LABEL})"
# As in "password for the guest wifi is".
WHAT_FOR = r"(?: (?:for|to|of|on|at|für|de|del|от)(?: [\w.@'’-]+){1,5}?)?"
IS = (
    r"(?:['’]s|\s(?:is|was|ist|lautet|es|est|é|это|to))(?:\s(?:now|still|just|set to|changed to))?:?\s+|是|は|\s[—–-]\s"
)
QUOTED = r"\"[^\"\n]{1,200}\"|'[^'\n]{1,200}'|`[^`\n]{1,200}`|“[^”\n]{1,200}”"
VALUE = r"[^\s，。]*[^\s.,;，。]"
# Has a digit, a symbol or a capital inside, unlike the words in "my password is too short".
ODD_VALUE = rf"(?=\S{{0,60}}?(?:\d|[!@#$%^&*_+=/-]\w|(?-i:\p{{Ll}}\p{{Lu}})))(?=\S{{4}}){VALUE}"
STATE = (
    r"(?:\w+ed|wrong|right|in(?:correct|valid|secure)|correct|valid|weak|strong|long|short|safe|secure|secret|empty"
    r"|blank|missing|gone|lost|stolen|forgotten|old|new|fine|ok|okay|bad|good|optional|important|different|falsch)\b"
)

# Each pattern matches the secret alone: \K drops what leads up to it.
PATTERNS = [
    regex.compile(pattern, regex.IGNORECASE)
    for pattern in (
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{0,40}-----|\Z)",
        r"://[^\s:/@]{0,100}:\K[^\s/]{1,200}(?=@[\w\[])",
        r"(?<![\w-])(?-i:(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|hf_|mh_|npm_|pypi-|AIza)"
        r"(?=[\w-]{0,60}[\dA-Z])[\w-]{16,}|(?:AKIA|ASIA)[A-Z\d]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
        r"\b(?:bearer|authorization: basic) \K(?=\S{0,60}[\d=])[\w.~+/=-]{12,}",
        rf"{LABELLED}{WHAT_FOR}[\"']?[ \t]*[:=：][ \t]*\K(?:{QUOTED}|{VALUE})",
        rf"(?<![a-z])(?:token|secret|pwd?|pass)[\"']?(?:\s*[:=]\s*|{IS})\K(?=\S{{8}})(?:{QUOTED}|(?=\S*\d){VALUE})",
        rf"{LABELLED}{WHAT_FOR}(?:{IS})\K"
        rf"(?:{QUOTED}|{ODD_VALUE}|(?!{STATE})\p{{L}}{{4,}}(?=[.!。]?(?:\s*$)|[.,;]\s| and ))",
        rf"{LABELLED} \K(?=\S{{0,60}}\d){ODD_VALUE}",
        rf"\b(?:pin(?: code| number)?|cvv|cvc){WHAT_FOR}(?:\s*[:=]\s*|{IS})\K\d{{3,8}}\b",
    )
]
CARD = regex.compile(r"(?<![\w+-])[2-6]\d{3}(?:[ -]?\d){9,15}(?![\w-])")
LABEL_WORDS = regex.compile(rf"{LABEL}|\b(?:token|secret|pin|card|credit|number|new)\b", regex.IGNORECASE)


def mask(text: str) -> str:
    for pattern in PATTERNS:
        text = pattern.sub(MASK, text)
    return CARD.sub(lambda match: MASK if _is_card(match[0]) else match[0], text)


def is_only_a_secret(masked: str) -> bool:
    """Whether nothing worth keeping is left, as in "My wifi password is [secret]"."""
    return MASK in masked and len(stems(LABEL_WORDS.sub(" ", masked))) < 2


def _is_card(number: str) -> bool:
    """The Luhn check, at the lengths that cards have."""
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return total % 10 == 0 and (len(digits) in (16, 19) or (len(digits) in (14, 15) and digits[-1] == 3))
