"""Reads "remember for the support team that …". What it finds still waits for a confirmation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

import regex

from memories import limits
from memories.extraction.explicit import commands, place, reading, remembering
from memories.extraction.pasted import CODE_OR_REPLY, GAP, QUOTATION, prose_sentences
from memories.extraction.turn import Turn
from memories.language import sentences, sharing, words
from memories.language.sharing import Request
from memories.language.sharing.team_names import Names

# Of a long message, a request stands near one end.
FIRST_SENTENCES = 20
LAST_SENTENCES = 5
SHORTEST_STATEMENT = 2  # In content words.
ITEM = r"[ \t]*(?:[-*•–]|\d{1,2}[.)]|[a-z]\))[ \t]+\S[^\n]*"
NOT_AMID_BLANKS = r"(?!(?<=[ \t\r])[ \t\r])"  # Or a search would read them again from each one.
# An item may go on in indented lines, and a blank line may stand before the next.
LIST = regex.compile(rf"{NOT_AMID_BLANKS}(?:(?:[ \t\r]*\n){{1,2}}{ITEM}(?:\n[ \t]+\S[^\n]*)*+)++")
FIRST_NUMBER = regex.compile(r"(?<!\S)1\.$")  # Of a list in one line. It seems to end the sentence.


@dataclass(frozen=True)
class Wish:
    statement: str  # Blank if nothing shows what it is.
    quote: str
    teams: tuple[tuple[int, ...], ...]  # For each name, the teams that it fits.
    keeps: bool  # It asks for a memory in so many words.


def may_be_in(text: str, teams: Mapping[int, str]) -> bool:
    """A quick look, with no model."""
    names = Names(teams)
    said = prose_sentences(text)
    return any(_request(said, index, names) for index in _near_an_end(said))


def find(turn: Turn, teams: Mapping[int, str]) -> list[Wish]:
    """`teams` are the speaker's, by their keys."""
    return list(_wishes(turn, Names(teams)))[: limits.SHARES_PER_MESSAGE]


def _wishes(turn: Turn, names: Names) -> Iterator[Wish]:
    said = prose_sentences(turn.text)
    for index in _near_an_end(said):
        request = _request(said, index, names)
        if not request or not _is_their_own(request, said[:index], said[index], turn):
            continue
        statement, quote = _statement(request, said[:index], said[index + 1 :], turn)
        if request.keeps or statement:
            fits = tuple(mention.fits for mention in request.mentions)
            yield Wish(statement, quote, fits, request.keeps)


def _request(said: Sequence[str], index: int, names: Names) -> Request | None:
    neighbours = said[max(index - place.NEIGHBOURS, 0) : index]
    return sharing.in_sentence(said[index], names, earlier=" ; ".join(neighbours))


def _near_an_end(said: Sequence[str]) -> list[int]:
    indexes = range(len(said))
    return sorted({*indexes[:FIRST_SENTENCES], *indexes[-LAST_SENTENCES:]})


def _is_their_own(request: Request, earlier: Sequence[str], sentence: str, turn: Turn) -> bool:
    if reading.is_handed_over(earlier, sentence, request.quote, turn):
        return False
    follows_a_colon = sentence.partition(request.quote)[0].rstrip().endswith(sentences.COLONS)
    if follows_a_colon and not sharing.only_leads_in(request.before):
        return False  # As in "Jo wrote: tell the team that …".
    if request.keeps:
        return True
    # "Write an email. Tell the team that …" is about the email.
    context = [*earlier[-place.NEIGHBOURS :], request.before]
    return not (turn.was_introduced or any(map(sharing.sets_a_task, context)))


def _statement(
    request: Request, earlier: Sequence[str], later: Sequence[str], turn: Turn
) -> tuple[str, str]:
    """What is to be shared, and the words of this message that it rests on."""
    if GAP in request.statement:
        return _with_its_quotation(request, turn), request.quote
    if request.statement:
        more = _what_it_announces(request, turn) or _rest_of_the_line(request, turn)
        return _if_telling(request.statement + more), request.quote + more
    if words.stems(request.before) and not (later and request.points_ahead):
        statement = _if_telling(sharing.without_request(request.before))
        return statement, f"{request.before} {request.quote}"
    earlier = [sentence for sentence in earlier if _if_telling(sentence)]
    after = turn.text.partition(request.quote)[2]
    if later and (request.points_ahead or LIST.match(after) or not earlier):
        following = _first_paragraph(after)
        return _if_telling(following), f"{request.quote} {following}"
    if listed := _closing_list(turn.text.partition(request.quote)[0]):
        return sharing.without_request(listed), f"{listed} {request.quote}"
    if earlier:
        return _if_telling(sharing.without_request(earlier[-1])), f"{earlier[-1]} {request.quote}"
    # Their own words, never the assistant's.
    return remembering.if_one_fact(sharing.without_request(turn.own_previous)), request.quote


def _what_it_announces(request: Request, turn: Turn) -> str:
    """The list below the statement, or whatever follows "the steps are:"."""
    after = turn.text.partition(request.quote)[2]
    if FIRST_NUMBER.search(request.statement) and regex.search(r"\s2\.\s", after):
        return f" {_first_paragraph(after)}"
    if request.points_ahead and (following := _first_paragraph(after)):
        return f":\n{following}"
    if LIST.match(after) and (following := _first_paragraph(after)):
        return f"\n{following}"
    return ""


def _closing_list(text: str) -> str:
    """The list that the text ends with, and the line that heads it."""
    text = "\n" + CODE_OR_REPLY.sub("", text).rstrip()
    for listed in LIST.finditer(text):
        if listed.end() == len(text):
            heading = text[: listed.start()].rpartition("\n")[2]
            return (heading + listed[0]).strip()
    return ""


def _rest_of_the_line(request: Request, turn: Turn) -> str:
    """What a colon opens goes on, up to a question, a task or another request."""
    if not (request.has_colon and request.quote.endswith(request.statement)):
        return ""
    line = turn.text.partition(request.quote)[2].partition("\n")[0]
    return "".join(f" {one}" for one in takewhile(_carries_on, sentences.split(line)))


def _carries_on(sentence: str) -> bool:
    is_request = commands.in_sentence(sentence) or sharing.in_sentence(sentence, Names({}))
    return bool(_if_telling(sentence)) and not is_request and not sharing.sets_a_task(sentence)


def _with_its_quotation(request: Request, turn: Turn) -> str:
    if request.statement.strip(".!") != GAP:
        return remembering.with_quotations(request.statement, turn)
    following = turn.text.partition(request.quote.partition(GAP)[0])[2]
    quoted = QUOTATION.match(following)
    if not quoted:
        return ""
    return quoted[0].strip("\"'“”„«»‘’「」")


def _first_paragraph(text: str) -> str:
    text = "\n" + CODE_OR_REPLY.sub("", text).strip()
    paragraph = text.partition("\n\n")[0]
    listed = LIST.search(text)
    if listed and listed.start() <= len(paragraph):
        return text[: listed.end()].strip()
    return paragraph.removesuffix(sentences.closing_question(paragraph)).strip()


def _if_telling(statement: str) -> str:
    is_too_short = len(words.stems(statement)) < SHORTEST_STATEMENT
    if is_too_short or statement == GAP or statement.endswith(sentences.QUESTION_MARKS):
        return ""
    return statement
