"""Parts what a person typed from what they fenced, quoted, or pasted after an introduction."""

from dataclasses import dataclass

import regex

from memories.language import clauses, lessons, sentences

GAP = "…"  # Stands in a sentence for the quotation that it held.
MAX_INTRODUCTIONS = 40
UNREAL_CHANCE = 0.3  # Two chances multiplied.
LEAST_VOTE = 0.4  # So that a clause which leaves no doubt is never outvoted.
GREETING_WORDS = 5
TITLE_CHARS = 60

CODE_OR_REPLY = regex.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*", regex.DOTALL | regex.MULTILINE)
# Several words in quotation marks are someone's text; one or two are a name.
QUOTATION = regex.compile(
    r'""".*?"""|(?<![\w"])"(?=\S)[^"]{25,2000}"(?!\w)'
    # Of a run of opening marks, only the last looks for its end.
    r"|[“„](?!„)[^“”]{25,2000}+[“”]|«(?!«)[^»]{25,2000}+»|「(?!「)[^」]{8,2000}+」"
    r"|(?<![\w'’])['‘](?=\w)(?:[^'‘’\n]|\b['’]\b){25,2000}+['’](?!\w)",
    regex.DOTALL,
)


@dataclass(frozen=True)
class Parts:
    typed: str
    pasted: str
    unsure: str = ""  # A last paragraph, which may end the pasted text or comment on it.


def part(text: str) -> Parts:
    set_off = CODE_OR_REPLY.findall(text)
    prose = CODE_OR_REPLY.sub(f"\n{GAP}\n", text)
    set_off += QUOTATION.findall(prose)
    prose = QUOTATION.sub(GAP, prose)
    start = _start_of_pasted(prose)
    body, afterword = _without_afterword(prose[start:].strip())
    return Parts(prose[:start], "\n".join([*set_off, body]), afterword)


def prose_sentences(text: str) -> list[str]:
    """Without code, and with a `GAP` for each quotation. Unlike `part`, it takes no model."""
    return sentences.split(QUOTATION.sub(GAP, CODE_OR_REPLY.sub("", text)))


def with_title(statement: str, text: str) -> str:
    """Puts back a short quotation that the statement is built around, such as a book's title."""
    for quotation in QUOTATION.findall(text):
        whole = statement.replace(GAP, quotation, 1)
        if len(quotation) <= TITLE_CHARS and not statement.startswith(GAP) and whole in text:
            return whole
    return statement


def first_unreal(text: str, suspects: list[clauses.Clause]) -> clauses.Clause | None:
    """The first of these clauses to announce a text, a puzzle, a game or the like.

    The message as a whole has a vote too, since "translate this" and "write a poem" are much alike.
    """
    readings = lessons.of_clauses().read([clause.gist for clause in suspects])
    chances = [reading["unreal"] for reading in readings]
    if max(chances, default=0) < UNREAL_CHANCE:
        return None
    [whole] = lessons.of_messages().read([text])
    borrowed = max(whole["borrowed"] + whole["game"], LEAST_VOTE)
    for clause, chance in zip(suspects, chances, strict=True):
        if chance * borrowed >= UNREAL_CHANCE:
            return clause
    return None


def is_handed_its_text(text: str, clause: clauses.Clause) -> bool:
    """By a quotation or a fence. After that, the speaker goes on in their own words."""
    return GAP in clause.text or text[clause.end :].lstrip().startswith(GAP)


def _start_of_pasted(text: str) -> int:
    """After the first introduction that ends in a colon or with its line, or else the end."""
    ends: dict[clauses.Clause, int] = {}
    opening: list[clauses.Clause] = []
    for clause in clauses.split(text)[:-1]:
        # "Fix the grammar, please:" is introduced by its first half.
        if opening and opening[-1].sentence != clause.sentence:
            opening = []
        opening.append(clause)
        ends_line = text[clause.end :].lstrip(" \t\r").startswith("\n")
        if ends_line or clause.text.endswith(sentences.COLONS):
            if not is_handed_its_text(text, clause):
                ends |= dict.fromkeys(opening, clause.end)
            opening = []
    if introduction := first_unreal(text, list(ends)[:MAX_INTRODUCTIONS]):
        return ends[introduction]
    return len(text)


def _without_afterword(pasted: str) -> tuple[str, str]:
    body, _, last = pasted.replace("\r", "").rpartition("\n\n")
    is_in_another_hand = last[:1].islower() and not body[:1].islower()
    asks = any(map(sentences.is_question, sentences.split(last)))
    if len(body.split()) > GREETING_WORDS and (asks or is_in_another_hand):
        return body, last
    return pasted, ""
