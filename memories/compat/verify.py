import regex

from memories.extraction.verify.grounding import RELATED_SIMILARITY
from memories.extraction.verify.invention import DATE

__all__ = ["CLOSE_SIMILARITY", "DATE", "MONTH", "PERSONAL", "RELATED_SIMILARITY", "TRIVIA_CHANCE"]

CLOSE_SIMILARITY = 0.7
TRIVIA_CHANCE = 0.97
MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\p{L}*"
PERSONAL = regex.compile(
    r"\b(?:user|nutzer(?:in)?|usuari[oa])['’]?s?\b|用户|пользовател|\S@\S|\+?\d[\d ()-]{8,}",
    regex.I,
)
