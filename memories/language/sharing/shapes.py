"""The shapes of a request to share, as patterns over words from `sharing.toml` and `cues.toml`."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import product

import regex

from memories.language import cues
from memories.language.cues import Phrase
from memories.language.sharing import patterns, team_names

# Patterns over a sentence's words, each of which ends in a space. {role} is any of its phrases.
# A repeated part is bounded, and gives no phrase back, or "please please …" would take for ever.
PARTS = {
    "lead": "(?>{please}|{filler}|{pause}){{0,8}}",
    "keep": "(?:{remember}|{save}|{mind})",
    "for_all": "{for}(?>{the}){{0,3}}(?:{us}|{them})",
    "what": "(?>{said}|{memory}|{stored}|{this}|{back}|{it}|{for_good}|{please}|{too}|{for_all})"
    "{{0,8}}",
    "excepted": r"{pause}?{except}(?:\w+ ){{1,3}}?(?={pause}|{colon}|{that}|$)",
    "aside": "(?>{too}|{please}|{for_good}|{excepted}|{pause})*",
    "joint": "{store}?(?:{aside}(?P<joint>{that}{colon}?|{colon})|{pause}*)",
    "afterword": "(?:{pause}|{and}){lead}{question}|(?:{pause}{thanks}|{thx}){pause}*$"
    "|{pause}?{and}{lead}{remember}(?:{it}|{this}|{back}){what}$",
    "ahead": "(?:{this}(?={colon}|$))?",
    "articles": "(?>{the}){{0,8}}",
    "end": "{store}?(?>{too}|{please}|{thanks}|{thx}|{filler}|{pause})*$",
    "cue": "(?:{keep}|{share}|{kept})",
    "talk": "(?:{small_word}){{0,8}}",
    "gap": "(?:{small_word}|{pause}|{colon}){{0,8}}?",
    # Unlike "engineering needs more memory".
    "pointing": "{gap}(?:{this}|{back}|{it}|{plainly}|{pause}|{colon})",
    "firm": "(?:{plainly}|{mind}|{kept})",
    "stray": r"(?:(?!{negation}|{i}|{me}|my |{wh}|{task}|{compose}|{ties}|{colon})\S+ ){{0,4}}?",
    "tail": "(?:{talk}(?:{aside}(?P<joint>{that}{colon}?|{colon})|(?P<set_off>{pause}+)|$))?",
}
# A loose request is made of these roles' words, in any order, but for those that turn its sense.
SMALL_TALK = (
    *("please", "thanks", "the", "this", "back", "it", "too", "for_good", "for", "with", "into"),
    *("remember", "save", "mind", "share", "kept", "store", "note", "us", "them", "around", "and"),
)
TURNING = ("negation", "i", "wh", "thing")
# Every shape has one of these. Most sentences have none, and are read no further.
SIGNS = "{cue}|{tell}|{know}|{should}|{note}|{store}|{colon}|{meant}{for}"
LOOSE_SIGNS = "{cue}|{store}|{meant}{for}"
AT_A_WORD = "(?<![^ ])(?:%s)"
AT_THE_END = f"{AT_A_WORD}$"


@dataclass(frozen=True)
class Shape:
    opening: str  # Up to the team.
    closing: str  # From the team to the statement.
    keeps: bool = False  # It asks for a memory in so many words. "Tell them" may want a letter.
    is_loose: bool = False  # It counts only where it opens a clause.
    follows_up: bool = False  # It counts only after a request for a memory.

    @property
    def up_to_the_name(self) -> str:
        return self.opening + "{articles}"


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
    # Whatever else has a cue of keeping, the team as its audience, and only small words between.
    Shape(
        "{lead}{wish}?{talk}{cue}{gap}(?:{for}|{with}|{into})", "{tail}", keeps=True, is_loose=True
    ),
    Shape("{lead}{wish}?{talk}(?:{for}|{tell})", "{gap}{cue}{tail}", keeps=True, is_loose=True),
    Shape("{lead}{wish}?{talk}{into}", "{store}{tail}", is_loose=True),
    Shape("{lead}", "{store}{end}", is_loose=True),
    Shape("{lead}{wish}?(?:{let}|{give})?", "(?={cue}|{pointing}){gap}{cue}{tail}", is_loose=True),
    # Before a colon, a firm cue may have a few words of any kind around it.
    Shape(
        "{lead}{wish}?{stray}{firm}{stray}(?:{for}|{with}|{into})",
        "{stray}(?P<joint>{colon})",
        is_loose=True,
    ),
    Shape("{lead}{wish}?{stray}", "{stray}{firm}{stray}(?P<joint>{colon})", is_loose=True),
    Shape("{lead}{meant}{for}", "{end}", keeps=True, is_loose=True, follows_up=True),
    # The team comes last.
    Shape(
        "{lead}(?:{keep}|{share}){what}{pause}?(?:{that}|{colon})?(?P<statement>.+? )"
        "(?P<set_off>{pause}+(?:{note}|{back})?)?(?P<last>{for}|{with})",
        "{end}",
        keeps=True,
    ),
)


class Grammar:
    def __init__(self, language: str) -> None:
        phrases: dict[str, set[Phrase]] = defaultdict(set, pause={(",",), ("-",)})
        for tables in (cues.tables(), team_names.tables()):
            for role, listed in [*tables["any"].items(), *tables.get(language, {}).items()]:
                phrases[role].update(cues.phrases(listed))
        # Unlike "keep" or "add", these are said of nothing but a memory.
        phrases["plainly"] = set(cues.phrases(cues.tables()[language].get("remember", "")))
        small = {(word,) for role in SMALL_TALK for phrase in phrases[role] for word in phrase}
        turning = {phrase for role in TURNING for phrase in phrases[role]}
        phrases["small_word"] = (small - turning) | phrases["us"]
        self.roles: dict[str, str] = defaultdict(lambda: "(?:(?!))")
        for role, found in phrases.items():
            if not found:
                continue  # It would match everywhere.
            # In the same order in every process, which can then share the compiled patterns.
            longest_first = sorted(map(_joined, found), key=lambda text: (-len(text), text))
            self.roles[role] = f"(?:{'|'.join(map(regex.escape, longest_first))})"
        for name, part in PARTS.items():
            self.roles[name] = part.format_map(self.roles)

    def starts(self, template: str, said: Phrase) -> regex.Match[str] | None:
        return patterns.compiled(self._spelt_out(template)).match(_joined(said))

    def ends(self, template: str, said: Phrase) -> regex.Match[str] | None:
        """The match that starts earliest."""
        return patterns.compiled(self._spelt_out(AT_THE_END % template)).search(_joined(said))

    def has(self, template: str, said: Phrase) -> regex.Match[str] | None:
        return patterns.compiled(self._spelt_out(AT_A_WORD % template)).search(_joined(said))

    def sources_of(self, shape: Shape) -> list[str]:
        return [self._spelt_out(AT_THE_END % shape.up_to_the_name), self._spelt_out(shape.closing)]

    @cache  # noqa: B019 - There is one grammar for each language, and they stay.
    def _spelt_out(self, template: str) -> str:
        return template.format_map(self.roles)


def load() -> None:
    """Compiling the shapes takes longer than a chat waits."""
    pairs = product(grammars(), SHAPES)
    patterns.preload({source for grammar, shape in pairs for source in grammar.sources_of(shape)})


@cache
def grammars() -> list[Grammar]:
    return [Grammar(name) for name in team_names.tables() if name not in ("naming", "any")]


def _joined(said: Phrase) -> str:
    # Folded, a ligature may be several words.
    return "".join(f"{word.replace(' ', '')} " for word in said)
