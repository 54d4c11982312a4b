import regex

from memories.extraction.explicit.asks import Ask, Kind

OPENER = (
    r"^\W*(?:(?:please|pls|also|and|oh|ok|okay|hey|hi|btw|by the way|just|now|so"
    r"|bitte|por favor|пожалуйста"
    r"|(?:can|could|would|will) you|i(?: want| need|['’]d like) you to)\b[,!]?\s+|请你?|帮我)*"
)
REMEMBER = regex.compile(
    rf"{OPENER}(?:(?:remember(?! (?:when|how|what|me|the time)\b)|memori[sz]e"
    r"|(?:keep|bear) in mind|(?:don['’]?t|do not|never) forget"
    r"|make a note|note (?:for later|to self)|save (?:this )?to (?:your )?memory"
    r"|merke? dir|vergiss nicht|recuerda|no olvides|souviens-toi|retiens|n['’]oublie pas"
    r"|lembre-se|ricorda(?:ti)?|onthoud|запомни(?:те)?)\b|记住|覚えておいて)"
    r"(?:,? (?:please|bitte|for me|for later|that|this|dass|que|che|dat|что)\b)*[\s,:：，.—–-]*",
    regex.IGNORECASE,
)
# As in "My locker is 214, remember that."
REMEMBER_LAST = regex.compile(
    r"(?:^|[,;—–-]\s*)(?:so |and )?(?:please )?"
    r"(?:remember (?:that|this|it)|don['’]?t (?:let me )?forget(?: that| it)?)"
    r"(?: please| for me)?\W*$",
    regex.IGNORECASE,
)
FORGET = regex.compile(
    rf"{OPENER}(?:(?:forget|vergiss(?! nicht)|olvida|oublie|esqueça|забудь(?:те)?)\b|忘记|忘掉)"
    r"(?:,? (?:please|that|about|what i (?:said|told you)|i (?:said|told you)|dass|que|что)\b)*"
    r"[\s,:：，]*",
    regex.IGNORECASE,
)
ASKS_POLITELY = regex.compile(r"\b(?:can|could|would|will) you\b", regex.IGNORECASE)

SURE_SIMILARITY = 0.6
POSSIBLE_SIMILARITY = 0.4


class Request(Ask):
    def __init__(self, remember: bool, statement: str, quote: str) -> None:
        super().__init__(Kind.REMEMBER if remember else Kind.FORGET, statement, quote)
