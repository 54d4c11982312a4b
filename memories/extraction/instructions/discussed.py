"""Tells directions that a person shows us, to be summarised or judged, from those that they give.

`pasted` parts off a text that plainly reads as someone else's. One that is made of directions
reads like typing, so only the words around it can tell.
"""

import regex

from memories.extraction import pasted
from memories.extraction.explicit import commands, place
from memories.language import clauses, lessons, people, sentences, words
from memories.language.clauses import Clause
from memories.language.instructions import directions
from memories.language.instructions.directions import Direction

PLAINLY_LASTING = 0.7

COLON = regex.compile(r"(?<![\d\s])\s?(?::(?![/)(]|-[)(]|[DP]\b)|：)")
# A heading of these words alone announces something of the writer's own.
OWN_HEADING = frozenset(
    words.stems("""
    important note reminder request favour favor feedback tip preference wish rule instruction
    question thing point general quick small little new standing permanent ground another one two
    three few couple last final first second next side future reference update correction listen
    look seriously actually way heads ps fyi btw nb always never want need like ask
    wichtig hinweis regel neue merke importante nota regla nueva regra nova règle nouvelle
    remarque важно правило новое 注意 重要
    """)
)
COURTESY = frozenset(words.stems("please pls plz thanks ok okay hey hi bitte favor stp пожалуйста"))
# What a person does with a text, and what they call one.
WORK = (
    r"summari[sz]e|sum up|tl;?dr|translate|proofread|explain|rewrite|rephrase|reword|paraphrase"
    r"|improve|shorten|fix|correct|check|review|rate|critique|analy[sz]e|edit|polish|evaluate"
    r"|think (?:of|about)|thoughts on|feedback on|wrong with|ubersetze?|resume|traduce|traduis"
)
TEXT = (
    r"prompt|text|sentence|phrase|wording|paragraph|passage|line|message|e-?mail|note|instruction"
    r"|rule|guideline|policy|guide|satz|texto|frase|texte|consigne|текст|промпт"
)
POINTER = r"this|these|that|those|my|dies\w*|das|est[aeo]|ce|cette|ceci|это\w*"
POINTS_AT_A_TEXT = regex.compile(
    r"\bthe (?:\w+ )?(?:above|following|below)\b|\b(?:folgende\w*|obige\w*|siguiente|suivante?)\b"
    rf"|\b(?:{POINTER}) (?:\w+ ){{0,4}}(?:{TEXT})s?\b"
    # Read backwards, so that it is tried once.
    rf"|\Z(?<=\b(?:{WORK})(?: (?:{POINTER}))?(?: (?:for me|please|pls|(?:in|into|to) \w+))*\W*)"
    rf"|\b(?:does|do|is|are) (?:{POINTER}) (?:\w+ )?(?:mean|good|ok|okay|clear|correct|sound)\b"
)
BARE_TASK = regex.compile(rf"(?:please )?(?:{WORK}) (?:{POINTER})\W*")
NEW_SUBJECT = regex.compile(r"\W*(?:oh|and|also|btw|by the way)\b", regex.IGNORECASE)


def among(found: list[Direction], text: str) -> list[Direction]:
    """Those of the text's directions that are only shown."""
    if not found:
        return []
    if _sets_a_task_on_them(found, text):
        return found
    start = _end_of_introduction(text)
    return [one for one in found if one.end > start]


def _end_of_introduction(text: str) -> int:
    """The first colon that hands over a text, or else the end."""
    for colon in list(COLON.finditer(text))[: pasted.MAX_INTRODUCTIONS]:
        has_its_text = text[colon.end() :].lstrip().startswith(pasted.GAP)
        if not has_its_text and not _announces_their_own(text[: colon.start()]):
            return colon.end()
    return len(text)


def _announces_their_own(before: str) -> bool:
    """Going by the last clause that says anything: "translate, please:" hands over a text."""
    sentence = "".join(sentences.split(before)[-1:])
    said = [one.text for one in clauses.split(sentence) if set(words.stems(one.text)) - COURTESY]
    if not said:
        return True
    heading = said[-1]
    if (OWN_HEADING | COURTESY).issuperset(words.stems(heading)):
        return True
    if any(command.has("remember", "mind", "not") for command in commands.in_sentence(heading)):
        return True
    if regex.match(WORK, words.fold(heading)):
        return False
    return directions.may_lead_in(heading) or _is_about_themselves(heading)


def _is_about_themselves(heading: str) -> bool:
    """As in "I'm a beginner: always explain the basics"."""
    is_lasting = lessons.of_clauses().chance("lasting", heading) >= PLAINLY_LASTING
    return is_lasting and people.opens_with_speaker(heading)


def _sets_a_task_on_them(found: list[Direction], text: str) -> bool:
    """As "Is this a good prompt?" does, where there is no other text that it could mean."""
    if pasted.GAP in text:
        return False
    for clause in clauses.split(text)[: directions.MAX_CLAUSES]:
        comes_first = all(clause.end <= one.start for one in found)
        moves_on = comes_first and NEW_SUBJECT.match(text, clause.end)
        if not moves_on and _is_a_task_on_a_text(clause, found):
            return True
    return False


def _is_a_task_on_a_text(clause: Clause, found: list[Direction]) -> bool:
    folded = words.fold(clause.text)
    if folded.endswith(":") or not POINTS_AT_A_TEXT.search(folded):
        return False
    if BARE_TASK.fullmatch(folded):
        return True
    is_a_direction = any(one.overlaps(clause.start, clause.end) for one in found)
    return not is_a_direction and (bool(regex.match(WORK, folded)) or place.is_task(clause.text))
