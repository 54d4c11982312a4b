import regex

POSSIBLE_CHANCE = 0.45

CLAUSE_BREAK = regex.compile(
    r",? (?:and|but) (?=(?:i|my|we)\b)"
    r"|[,;] (?=(?:so|what|how|which|where|can|could|would|should|is|are|do|any|please)\b)"
    r"|，(?=[帮请])|(?:, |，)(?=[^,，]*[?？]$)",
    regex.IGNORECASE,
)
FILLER = regex.compile(
    r"^(?:(?:anyway|btw|by the way|fyi|also|oh|well|ok|okay|so|honestly)\b[,:]?\s+)+", regex.I
)
STANDING_ORDER = regex.compile(
    r"^(?:please )?(?:(?P<lasts>from now on|going forward|in future)|always|never)\b",
    regex.IGNORECASE,
)
CONDITION = regex.compile(
    r"^(?:if|unless|wenn|falls|si|если)\b|^(?:如果|假如|要是|もし)", regex.IGNORECASE
)
ABOUT_YOU = regex.compile(r"\byour?\b", regex.IGNORECASE)
