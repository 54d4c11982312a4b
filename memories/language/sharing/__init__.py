"""Takes apart a sentence that asks for something to be kept for a team.

    ok so | please remember this for the | support team | : | refunds take a week
    before  opening                        mention        joint  statement

The shapes are in `shapes.py`, and the same ones serve every language.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

import regex
from rapidfuzz.distance import OSA

from memories.language import cues, sentences, words
from memories.language.cues import Phrase
from memories.language.sharing import team_names
from memories.language.sharing.shapes import LOOSE_SIGNS, SHAPES, SIGNS, Grammar, Shape, grammars
from memories.language.sharing.team_names import Mention, Names

MOST_WORDS = 120  # Of a sentence. The statement may go on beyond them.
MOST_MENTIONS = 20
MOST_LISTS = 4
NEARBY_WORDS = 3
TAGS = "#@[=>→"  # Like a comma, they set a team's name off.
# What parts a statement from the request. The signs of "-5", "C#" and "</b>" are the statement's.
LEADING = regex.compile(r"^(?:[\s,;:—，；：、|]|[–-]++(?!\d))+")
TRAILING = regex.compile(r"(?r)(?:[\s,;:—–，；：、|→\[-]|[-=]>|(?<!\S)[#@>=])+$")
LEADING_SIGNS = "\"'“„«$€£#@-−"


@dataclass(frozen=True)
class Request:
    mentions: tuple[Mention, ...]
    keeps: bool
    before: str
    quote: str  # From the opening on.
    statement: str  # Blank if it only points at one, as "share that with support" does.
    has_colon: bool
    points_ahead: bool


def in_sentence(text: str, names: Names, earlier: str = "") -> Request | None:
    """`earlier` is what the message says just before, which may show who "them" is."""
    tokens, spelt = cues.tokens(text)
    said = tuple(map(_corrected, spelt[:MOST_WORDS]))
    possible = [grammar for grammar in grammars() if grammar.has(SIGNS, said)]
    if not possible:
        return None
    context = cues.tokens(earlier)[1][-MOST_WORDS:]
    mentions = names.mentions(said, context)[:MOST_MENTIONS]
    offsets = [token.start() for token in tokens] + [len(text)]
    for grammar in possible:
        sentence = _Sentence(text, offsets, said, context, mentions, grammar)
        if request := next(sentence.requests(), None):
            return request
    return None


@dataclass
class _Sentence:
    text: str
    offsets: list[int]
    said: Phrase
    earlier: Phrase
    mentions: list[Mention]
    grammar: Grammar

    def requests(self) -> Iterator[Request]:
        may_be_loose = self.mentions and self.grammar.has(LOOSE_SIGNS, self.said)
        shapes = [shape for shape in SHAPES if may_be_loose or not shape.is_loose]
        for first in self.mentions:
            for named, shape in product(islice(self._lists(first), MOST_LISTS), shapes):
                if request := self._request(shape, named):
                    yield request

    def _lists(self, first: Mention) -> Iterator[tuple[Mention, ...]]:
        """As in "support and the sales team", the longest first."""
        rest = self.said[first.end :]
        if joined := self.grammar.starts("(?:{pause}?{and}|{pause}){articles}", rest):
            start = first.end + _count(joined[0])
            for following in (one for one in self.mentions if one.start == start):
                yield from ((first, *others) for others in self._lists(following))
        yield (first,)

    def _request(self, shape: Shape, named: tuple[Mention, ...]) -> Request | None:
        if shape.is_loose and self._is_a_plain_word(named[0]):
            return None
        closing = self.grammar.starts(shape.closing, self.said[named[-1].end :])
        if not closing:
            return None
        opening = self.grammar.ends(shape.up_to_the_name, self.said[: named[0].start])
        if not opening:
            return None
        start = self._start_of(opening)
        parts = _found(opening) | _found(closing)
        rest = named[-1].end + _count(closing[0])
        if self._is_a_question(start, rest) or not self._is_addressed_to_us(start, shape):
            return None
        if shape.is_loose and not self._stands_apart(shape, start, named[0].start, rest, parts):
            return None
        if "statement" in parts:
            if not self._closes_the_request(opening, parts):
                return None
            first, last = (_count(opening.string[:at]) for at in opening.span("statement"))
            statement = self._between(first, last)
        elif "joint" not in parts and self._only_comments(start, rest):
            statement = ""
        else:
            is_marked = "joint" in parts or "set_off" in parts
            if not is_marked and not self._may_be_a_statement(rest, shape):
                return None
            statement = self._statement_from(rest, is_marked)
        return Request(
            named,
            shape.keeps,
            before=self._between(0, start),
            quote=self.text[self.offsets[start] :],
            statement=statement,
            has_colon=":" in parts.get("joint", ""),
            points_ahead=self.text.endswith(sentences.COLONS),
        )

    def _is_a_plain_word(self, mention: Mention) -> bool:
        """As "it" is, unlike "IT"."""
        return self._between(mention.start, mention.end) in words.FUNCTION_WORDS

    def _start_of(self, opening: regex.Match[str]) -> int:
        """In "the answer is no, tell support", the "no" ends the clause before."""
        start = _count(opening.string[: opening.start()])
        left_over = self.grammar.starts("(?>{please}|{filler})+(?={pause})", self.said[start:])
        if start and left_over:
            return start + _count(left_over[0])
        return start

    def _is_a_question(self, start: int, rest: int) -> bool:
        """Unlike "can you …?", or a request with a question after it."""
        if not sentences.is_question(self.text[self.offsets[start] :]):
            return False
        is_polite = self.grammar.has("{please}|{wish}", self.said[start:rest])
        return not (is_polite or self.grammar.has("{afterword}", self.said[rest:]))

    def _is_addressed_to_us(self, start: int, shape: Shape) -> bool:
        """Unlike "don't tell the team", or "I'll ring Jo and tell the team"."""
        before = self.said[:start]
        if self.grammar.starts("{lead}{not}{lead}(?:{cue}|{tell}|{let})", self.said[start:]):
            return False
        if not before or self.grammar.starts("{pause}", self.said[start:]):
            return True
        if self.grammar.ends("{colon}", before):
            return True
        if self.grammar.has("{not}|{ever}", before[-NEARBY_WORDS:]):
            return False
        if self.grammar.ends("{subject}", before):
            return False
        if shape.is_loose:
            return True  # It has a stricter test of its own.
        # Typed without a comma, or joined by "and". That is a request only if nobody else acts.
        is_own_plan = self.grammar.starts("{lead}{i}", before)
        return shape.keeps and not is_own_plan

    def _stands_apart(
        self, shape: Shape, start: int, team: int, rest: int, parts: dict[str, str]
    ) -> bool:
        """Unlike "tips for support to remember names", or "support keep losing my tickets"."""
        before, asked = self.said[:start], self.said[start:rest]
        if shape.follows_up and not self.grammar.has("{plainly}|{save}", self.earlier + before):
            return False
        opens_a_clause = (
            not before
            or self.grammar.starts("{pause}|{and}", asked)
            or self.grammar.ends("{colon}", before)
            or self.text[: self.offsets[team]].rstrip().endswith(tuple(TAGS))
        )
        is_closed = "joint" in parts or "set_off" in parts or rest == len(self.said)
        return bool(opens_a_clause and (is_closed or self.grammar.has("{plainly}", asked)))

    def _only_comments(self, start: int, rest: int) -> bool:
        """As after "save that for support": "then draft a reply", or "they keep asking"."""
        following = self.said[rest:]
        if self.grammar.starts("{lead}{question}", following):
            return True
        points_back = self.grammar.has("{back}|{it}", self.said[start:rest])
        has_told = bool(start or self.earlier)
        return bool(points_back and has_told and self.grammar.starts("{lead}{comment}", following))

    def _closes_the_request(self, opening: regex.Match[str], parts: dict[str, str]) -> bool:
        """Unlike the team in "remember that Jo works for the sales team"."""
        statement = tuple(parts["statement"].split())
        asked = tuple(opening.string[opening.start() : opening.start("statement")].split())
        if self.grammar.starts("{wh}|{to}|{about}|{not_after}", statement):
            return False
        # What is saved or shared is mostly a file.
        is_opened = self.grammar.ends("{that}|{colon}", asked)
        is_a_clause = is_opened or self.grammar.has("{is}", statement)
        if not (is_a_clause or self.grammar.has("{remember}", asked)):
            return False
        if self.grammar.has("{share}", asked):
            return True
        if not self.grammar.starts("{for}", tuple(parts["last"].split())):
            return False
        if "set_off" in parts:
            return True
        is_tied = self.grammar.ends(r"{ties}|{is}(?:{the}|a |an )(?:\S+ ){{1,3}}", statement)
        return not (is_tied or self.grammar.has("{i}|{me}|my ", statement))

    def _may_be_a_statement(self, start: int, shape: Shape) -> bool:
        """With no "that" or colon. In "for the team lunch", the team's name goes on."""
        rest = self.said[start:]
        if self.grammar.starts("{end}", rest):
            return True
        nearby = rest[:NEARBY_WORDS]
        nouns = team_names.listed("occasions") | team_names.listed("team")
        if rest[:1] in nouns or self.grammar.has("{that}|{colon}", nearby[1:]):
            return False
        if self.grammar.starts("{wh}|{about}|{and}", rest):
            return False
        return shape.keeps or not self.grammar.starts("{to}|a |an |something ", rest)

    def _statement_from(self, start: int, is_marked: bool) -> str:
        """Without the thanks, or the question, that follow it."""
        rest = self.said[start:]
        if self.grammar.starts("{end}", rest):
            return ""
        if not is_marked and (to := self.grammar.starts("to ", rest)):
            return self._statement_from(start + _count(to[0]), is_marked=True)
        end = len(self.offsets) - 1
        afterword = self.grammar.has("{afterword}", rest)
        if afterword and afterword.start():
            end = start + _count(afterword.string[: afterword.start()])
        return self._between(start, end).rstrip("?？")

    def _between(self, first: int, end: int) -> str:
        start = len(self.text[: self.offsets[first]].rstrip(LEADING_SIGNS))
        return TRAILING.sub("", LEADING.sub("", self.text[start : self.offsets[end]]))


def sets_a_task(text: str) -> bool:
    """By its opening. The model that tells tasks from facts takes most facts of work for tasks."""
    said = cues.tokens(text)[1]
    opens_one = any(grammar.starts("{lead}(?:{task}|{compose})", said) for grammar in grammars())
    return opens_one or sentences.is_question(text)


def only_leads_in(text: str) -> bool:
    """As "one more thing" and "quick note" do, unlike "Jo wrote"."""
    said = cues.tokens(text)[1]
    return any(grammar.starts("{lead}(?:{note}|{keep})?{lead}$", said) for grammar in grammars())


def without_request(text: str) -> str:
    """Of "remember that the lift is out", the statement."""
    tokens, said = cues.tokens(text)
    for grammar in grammars():
        asked = grammar.starts("{lead}{keep}{what}{pause}?(?:{that}|{colon})?", said)
        if asked and _count(asked[0]) < len(tokens):
            return text[tokens[_count(asked[0])].start() :]
    return text


def _corrected(word: str) -> str:
    is_another_word = word.startswith("remember") or word in ("member", "december", "november")
    if not is_another_word and OSA.distance(word, "remember", score_cutoff=2) <= 2:
        return "remember"
    return word


def _count(joined: str) -> int:
    return joined.count(" ")


def _found(match: regex.Match[str]) -> dict[str, str]:
    return {name: text for name, text in match.groupdict().items() if text}
