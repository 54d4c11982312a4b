"""Spots what opens or identifies something: a code, an account's number, an address to write to.

It errs towards finding one, since it only decides what is not sent unasked with every message.
"""

import regex

from memories.language import secrets

DATE = r"(?:19|20)\d\d-\d\d-\d\d|\d\d?[./-]\d\d?[./-](?:19|20)\d\d"
YEARS = r"(?:19|20)\d\d(?:[-–](?:19|20)\d\d|s)?"
DOSE = r"\d{1,5} ?(?:mg|mcg|[µμ]g|iu|ie|ui|ml|kcal|calories|units|мг|ме|毫克)"
HARMLESS = regex.compile(
    rf"(?<![a-z\d#-]|\d{3} )(?:{DATE}|{YEARS}|{DOSE})(?![a-z\d-]| \d)", regex.IGNORECASE
)
CODE = regex.compile(
    r"""
    \d{4}
    | (?:\d[ ./-]?){6}
    | (?<![a-z\d])(?=(?:[a-z]*+\d){3})(?=\d*+[a-z])[a-z\d]{6}  # Letters and digits, mixed.
    | \w@\w
    """,
    regex.IGNORECASE | regex.VERBOSE,
)
# After one of these, even a short number or a year is a code.
LABELLED = regex.compile(
    r"""
    (?: \b(?:pin|id|iban|account|konto|cuenta|compte|conta|c[óo]digo|n[úu]m[ée]ro|код|номер)\b
      | (?:code|number|nummer|combination)\b | 号码 | 密码 | 账号 | 番号
    ) \D{0,25} \d{3}
    """,
    regex.IGNORECASE | regex.VERBOSE,
)


def has_code(text: str) -> bool:
    if secrets.MASK in text or LABELLED.search(text):
        return True
    return bool(CODE.search(HARMLESS.sub("_", text)))
