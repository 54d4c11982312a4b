"""Which headings and lead-ins a personal memory can do without.

Any of them may change what stands under it ("Never do", "Ex-clients"), in any language. So one is
kept unless every word of it is known to change nothing.
"""

import regex

from memories.imports import lines


def _listed(text: str) -> frozenset[str]:
    return frozenset(text.split())


# They only say that what follows is remembered, or about whom.
FRAMING = _listed(
    """memory memories note notes fact facts context profile info information user s human me my
    you your the about and personal general misc miscellaneous other key basic core important saved
    stored long term index summary overview md ai claude chatgpt gemini agents readme"""
)
# As in "Here is everything that I remember about you".
OFFERING = FRAMING | _listed(
    """here below is are i ve have what everything all things that a list of for from so far
    currently know remember learned gathered kept shared told export entries exported full complete
    current quick some sure certainly absolutely course okay ok got it based on our past previous
    conversations chats across now right in as requested verbatim go"""
)
OFFER = regex.compile(r"remember|memor|about you")
DATING = FRAMING | _listed(
    """daily log session journal monday tuesday wednesday thursday friday saturday sunday
    mon tue wed thu fri sat sun"""
)
DIRECTING = _listed("instructions instruction rules guidelines")
MANNERS = _listed("communication response responses tone")
# In the title of an agent's file, such as "Global Claude Code configuration".
CONFIGURING = FRAMING | _listed(
    "code global local defaults configuration config preferences instructions guidelines for"
)
# A whole sentence needs none of these, but "Dark mode" does need "Preferences".
SORTING = (FRAMING | DIRECTING) | _listed(
    "custom from preferences identity career work projects interests hobbies health background"
)
ASSISTANTS = regex.compile(
    r"(?:work|personal|earlier) context|top of mind|brief history|recent months"
    r"|long-term background|other instructions|purpose (?:&|and) context|current state"
    r"|on the horizon|key learnings (?:&|and) principles|approach (?:&|and) patterns"
    r"|tools (?:&|and) resources|model set context",
    regex.IGNORECASE,
)
DAY = regex.compile(
    rf"(?<![\p{{L}}\d])(?:\d{{4}}-\d\d-\d\d|\d\d?\w{{0,2}} {lines.MONTH},? \d{{4}}"
    rf"|{lines.MONTH} \d\d?\w{{0,2}},? \d{{4}})(?!\d)",
    regex.IGNORECASE,
)
# A cross or a "no entry" sign says as much as a word.
WORD = regex.compile(r"[\p{L}\p{N}]+|[❌❎⛔🚫✗✘✖🛑👎🙅⚠]")


def is_an_assistants(line: str) -> bool:
    return bool(ASSISTANTS.fullmatch(line.strip(" *_#:")))


def only_frames(heading: str) -> bool:
    if is_an_assistants(heading):
        return True
    if "claude" in _words(heading) and CONFIGURING.issuperset(_words(heading)):
        return True
    if OFFER.search(heading.casefold()):
        return OFFERING.issuperset(_words(heading))
    return FRAMING.issuperset(_words(heading))


def offers(remark: str) -> bool:
    """Such as "Sure, here you go:", but not a mere "Notes:"."""
    words = _words(remark)
    return OFFERING.issuperset(words) and not FRAMING.issuperset(words)


def only_sorts(heading: str) -> bool:
    return only_frames(heading) or SORTING.issuperset(_words(heading))


def only_dates(heading: str) -> bool:
    return bool(DAY.search(heading)) and DATING.issuperset(_words(DAY.sub("", heading)))


def announces_instructions(heading: str) -> bool:
    telling = set(_words(heading)) - (SORTING - DIRECTING) - {"style"}
    return bool(telling) and telling <= DIRECTING | MANNERS


def _words(heading: str) -> list[str]:
    return WORD.findall(heading.casefold())
