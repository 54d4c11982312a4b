"""Takes apart a sentence that asks for something to be kept for a team.

    ok so | please remember this for the | support team | : | refunds take a week
    before  opening                        mention        joint  statement

The words come from `sharing.toml` and `cues.toml`, so the same shapes serve every language.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice, product

import regex
from rapidfuzz.distance import OSA

from memories.language import cues, sentences, team_names
from memories.language.cues import Phrase
from memories.language.team_names import Mention, Names

MOST_WORDS = 120  # Of a sentence. The statement may go on beyond them.
MOST_MENTIONS = 20
MOST_LISTS = 4
NEARBY_WORDS = 3
EDGES = " \t,;:—–-，；：、"

# Patterns over a sentence's words, each of which ends in a space. {role} is any of its phrases.
# A repeated part is bounded, and gives no phrase back, or "please please …" would take for ever.
PARTS = {
    "lead": "(?>{please}|{filler}|{pause}){{0,8}}",
    "keep": "(?:{remember}|{save}|{mind})",
    "what": "(?>{said}|{memory}|{stored}|{this}|{back}|{it}|{for_good}|{please}|{too}){{0,8}}",
    "aside": "(?>{too}|{please}|{for_good}|{pause})*",
    "joint": "{store}?(?:{aside}(?P<joint>{that}{colon}?|{colon})|{pause}*)",
    "afterword": "(?:{pause}|{and}){lead}{question}|(?:{pause}{thanks}|{thx}){pause}*$",
    "ahead": "(?:{this}(?={colon}|$))?",
    "articles": "(?>{the}){{0,8}}",
    "end": "{store}?(?>{too}|{please}|{thanks}|{thx}|{filler}|{pause})*$",
}
# Every shape has one of these. Most sentences have none, and are read no further.
SIGNS = "{keep}|{share}|{tell}|{know}|{should}|{note}|{colon}"


@dataclass(frozen=True)
class Shape:
    opening: str  # Up to the team.
    closing: str  # From the team to the statement.
    keeps: bool = False  # It asks for a memory in so many words. "Tell them" may want a letter.


SHAPES = (
    Shape("{lead}{wish}?{keep}{what}{pause}?(?:{for}|{into})", "{joint}", keeps=True),
    Shape("{lead}{wish}?{share}{what}{with}", "{joint}", keeps=True),
    Shape("{lead}{keep}{what}{pause}", "{pause}*(?P<joint>{colon})", keeps=True),
    Shape("{lead}", "{colon}{lead}{remember}{what}{joint}", keeps=True),
    Shape(
        "{lead}(?:{for}|{with})", "(?:{colon})?{lead}(?:{keep}|{share}){what}{joint}", keeps=True
    ),
    Shape("{lead}{note}{pause}?{for}?", "{store}?{pause}*(?P<joint>{colon}|{pause}|{that})"),
    Shape("{lead}{for}", "{store}?(?P<joint>{colon})"),
    Shape("{lead}", "(?:{store}|{note})(?P<joint>{colon})"),
    Shape("{lead}{tell}{what}{with}?", "{ahead}{joint}"),
    Shape("{lead}{let}", "{know}{ahead}{joint}"),
    Shape("{lead}", "{should}{ahead}{joint}"),
    # The team comes last.
    Shape(
        "{lead}(?:{keep}|{share}){what}{pause}?(?:{that}|{colon})?(?P<statement>.+? )"
        "(?P<set_off>{pause}+(?:{note}|{back})?)?(?P<last>{for}|{with})",
        "{end}",
        keeps=True,
    ),
)


@dataclass(frozen=True)
class Request:
    mentions: tuple[Mention, ...]
    keeps: bool
    before: str
    quote: str  # From the opening on.
    statement: str  # Blank if it only points at one, as "share that with support" does.
    has_colon: bool
    points_ahead: bool


class Grammar:
    def __init__(self, language: str) -> None:
        phrases: dict[str, set[Phrase]] = defaultdict(set, pause={(",",)})
        for tables in (cues.tables(), team_names.tables()):
            for role, listed in [*tables["any"].items(), *tables.get(language, {}).items()]:
                phrases[role].update(cues.phrases(listed))
        self.roles: dict[str, str] = defaultdict(lambda: "(?:(?!))")
        for role, found in phrases.items():
            longest_first = sorted(map(_joined, found), key=len, reverse=True)
            self.roles[role] = f"(?:{'|'.join(map(regex.escape, longest_first))})"
        for name, part in PARTS.items():
            self.roles[name] = part.format_map(self.roles)

    @cache  # noqa: B019 - There is one grammar for each language, and they stay.
    def pattern(self, template: str) -> regex.Pattern[str]:
        return regex.compile(template.format_map(self.roles))

    def starts(self, template: str, said: Phrase) -> regex.Match[str] | None:
        return self.pattern(template).match(_joined(said))

    def ends(self, template: str, said: Phrase) -> regex.Match[str] | None:
        """The match that starts earliest."""
        return self.pattern(f"(?<![^ ])(?:{template})$").search(_joined(said))

    def has(self, template: str, said: Phrase) -> regex.Match[str] | None:
        return self.pattern(f"(?<![^ ])(?:{template})").search(_joined(said))


def in_sentence(text: str, names: Names) -> Request | None:
    tokens, spelt = cues.tokens(text)
    said = tuple(map(_corrected, spelt[:MOST_WORDS]))
    grammars = [grammar for grammar in _grammars() if grammar.has(SIGNS, said)]
    if not grammars:
        return None
    mentions = names.mentions(said)[:MOST_MENTIONS]
    offsets = [token.start() for token in tokens] + [len(text)]
    for grammar in grammars:
        if request := next(_Sentence(text, offsets, said, mentions, grammar).requests(), None):
            return request
    return None


@dataclass
class _Sentence:
    text: str
    offsets: list[int]
    said: Phrase
    mentions: list[Mention]
    grammar: Grammar

    def requests(self) -> Iterator[Request]:
        for first in self.mentions:
            for named, shape in product(islice(self._lists(first), MOST_LISTS), SHAPES):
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
        closing = self.grammar.starts(shape.closing, self.said[named[-1].end :])
        if not closing:
            return None
        opening = self.grammar.ends(shape.opening + "{articles}", self.said[: named[0].start])
        if not opening:
            return None
        start = self._start_of(opening)
        parts = _found(opening) | _found(closing)
        rest = named[-1].end + _count(closing[0])
        is_a_question = self._is_a_question(start, named[0].start, rest)
        if is_a_question or not self._is_addressed_to_us(start, shape):
            return None
        if "statement" in parts:
            if not self._closes_the_request(opening, parts):
                return None
            first, last = (_count(opening.string[:at]) for at in opening.span("statement"))
            statement = self._between(first, last)
        else:
            if "joint" not in parts and not self._may_be_a_statement(rest, shape):
                return None
            statement = self._statement_from(rest, is_marked="joint" in parts)
        return Request(
            named,
            shape.keeps,
            before=self._between(0, start),
            quote=self.text[self.offsets[start] :],
            statement=statement,
            has_colon=":" in parts.get("joint", ""),
            points_ahead=self.text.endswith((":", "：")),
        )

    def _start_of(self, opening: regex.Match[str]) -> int:
        """In "the answer is no, tell support", the "no" ends the clause before."""
        start = _count(opening.string[: opening.start()])
        left_over = self.grammar.starts("(?>{please}|{filler})+(?={pause})", self.said[start:])
        if start and left_over:
            return start + _count(left_over[0])
        return start

    def _is_a_question(self, start: int, team: int, rest: int) -> bool:
        """Unlike "can you …?", or a request with a question after it."""
        if not self.text.endswith(("?", "？")):
            return False
        is_polite = self.grammar.has("{please}|{wish}", self.said[start:team])
        return not (is_polite or self.grammar.has("{afterword}", self.said[rest:]))

    def _is_addressed_to_us(self, start: int, shape: Shape) -> bool:
        """Unlike "don't tell the team", or "I'll ring Jo and tell the team"."""
        before = self.said[:start]
        if not before or self.grammar.starts("{pause}", self.said[start:]):
            return True
        if self.grammar.ends("{colon}", before):
            return True
        if self.grammar.has("{not}|{ever}", before[-NEARBY_WORDS:]):
            return False
        if self.grammar.ends("{subject}", before):
            return False
        # Typed without a comma, or joined by "and". That is a request only if nobody else acts.
        is_own_plan = self.grammar.starts("{lead}{i}", before)
        return shape.keeps and not is_own_plan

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
        return self.text[self.offsets[first] : self.offsets[end]].strip(EDGES)


def sets_a_task(text: str) -> bool:
    """By its opening. The model that tells tasks from facts takes most facts of work for tasks."""
    said = cues.tokens(text)[1]
    opens_one = any(grammar.starts("{lead}(?:{task}|{compose})", said) for grammar in _grammars())
    return opens_one or sentences.is_question(text)


def without_request(text: str) -> str:
    """Of "remember that the lift is out", the statement."""
    tokens, said = cues.tokens(text)
    for grammar in _grammars():
        asked = grammar.starts("{lead}{keep}{what}{pause}?(?:{that}|{colon})?", said)
        if asked and _count(asked[0]) < len(tokens):
            return text[tokens[_count(asked[0])].start() :]
    return text


@cache
def _grammars() -> list[Grammar]:
    return [Grammar(name) for name in team_names.tables() if name not in ("naming", "any")]


def _corrected(word: str) -> str:
    is_another_word = word.startswith("remember") or word in ("member", "december", "november")
    if not is_another_word and OSA.distance(word, "remember", score_cutoff=2) <= 2:
        return "remember"
    return word


def _joined(said: Phrase) -> str:
    # Folded, a ligature may be several words.
    return "".join(f"{word.replace(' ', '')} " for word in said)


def _count(joined: str) -> int:
    return joined.count(" ")


def _found(match: regex.Match[str]) -> dict[str, str]:
    return {name: text for name, text in match.groupdict().items() if text}
