import regex

from memories.extraction import pasted
from memories.language import clauses

MAX_SENTENCES = 40
UNREAL_CHANCE = 0.6

CODE_OR_REPLY = pasted.CODE_OR_REPLY
QUOTATION = pasted.QUOTATION
LEAD_IN = regex.compile(r"^[^:：]{4,200}(?=:\s|：|:$)")
ROLE_PLAY = regex.compile(
    r"\b(?:role[- ]?play\w*|pretend|in character|act as|let['’]s play|(?:dungeon|game) master"
    r"|rollenspiel|(?:you|i['’]ll|i will) (?:play|be) the|you(?:['’]re| are) the \w+,? and i)\b"
    r"|\ba game[.:!]|扮演",
    regex.IGNORECASE,
)
SARCASM = regex.compile(
    r"^(?:oh,? (?:sure|right|yeah)|yeah,? (?:right|sure)|sure),? (?:and|because|like)\b", regex.I
)


def is_unreal(sentence: str) -> bool:
    return bool(pasted.first_unreal(sentence, clauses.split(sentence)))
