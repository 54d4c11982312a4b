"""People say "I" and LLMs write "User".

The models can't know that these are one person, so they are given one form.
"""

from collections.abc import Mapping

import regex

from memories import aliases

__getattr__ = aliases.retired_names(__name__)

# What LLMs call the speaker at the start of a statement, in languages other than English.
OPENINGS = {
    **dict.fromkeys(["der nutzer", "der benutzer", "die nutzerin", "die benutzerin"], "Ich"),
    **dict.fromkeys(["el usuario", "la usuaria"], "Yo"),
    **dict.fromkeys(["o usuário", "a usuária"], "Eu"),
    **dict.fromkeys(["l'utilisateur", "l'utilisatrice", "l’utilisateur", "l’utilisatrice"], "Je"),
    **dict.fromkeys(["user's", "user’s"], "my"),
    "пользователь": "Я",
}
MENTIONS = {
    **dict.fromkeys(["the user's", "the user’s"], "my"),
    "the user": "me",
    "у пользователя": "у меня",
}
ENGLISH_OPENING = regex.compile(r"^(?:the )?user\b(?!['’]s\b)(?: (\w+))?", regex.IGNORECASE)
OTHER_MENTION = regex.compile(
    r"^\L<openings>\b|\b\L<mentions>\b|\b(?P<german>de[smnr] (?:be)?nutzer(?:in|s)?)\b",
    regex.IGNORECASE,
    openings=OPENINGS,
    mentions=MENTIONS,
)
AFTER_I = {"is": "am", "was": "was", "has": "have", "doesn": "don", "always": "always"}

PHRASE = regex.compile(
    r"(?:i (?:am|have)|the user)\b|\w+(?:['’](?:m|ve|d|ll)\b)?", regex.IGNORECASE
)
AS_USER = {
    **dict.fromkeys(["i", "me", "the user"], "User"),
    **dict.fromkeys(["i am", "i'm", "im"], "User is"),
    **dict.fromkeys(["i have", "i've", "ive"], "User has"),
    "i'd": "User would",
    "i'll": "User will",
    "my": "User's",
}
AS_WRITTEN = {
    "i": "I",
    "i am": "I am",
    "i have": "I have",
    "im": "I'm",
    "ive": "I've",
    "cant": "can't",
    "dont": "don't",
    "our": "my",
}
# In a statement about "User", these are the speaker too.
THEY = {"their": "my", "them": "me", "themselves": "myself"}
NAMES = ("Alex", "Robin", "Morgan")


def as_i(text: str) -> str:
    if text.startswith("用户"):
        text = "我" + text.removeprefix("用户")
    return OTHER_MENTION.sub(_own_word, ENGLISH_OPENING.sub(_i_with_verb, text))


def as_sentence(text: str) -> str:
    """In the first person and tidily typed, so that two statements differ only in what they say."""
    said = as_i(text)
    if said != text:
        said = _swap(said, THEY)
    said = _swap(said, AS_WRITTEN)
    if said[-1:].isalnum():
        said += "."
    return said[:1].upper() + said[1:]


def by_name(*texts: str) -> list[str]:
    """Calls the speaker by a name that the texts don't hold.

    The entailment model learnt from such sentences.
    """
    name = _unused_name(" ".join(texts))
    forms = {said: form.replace("User", name) for said, form in AS_USER.items()}
    return [_swap(text, forms | {"User": name}) for text in texts]


def _i_with_verb(opening: regex.Match[str]) -> str:
    verb = opening[1]
    if not verb:
        return "I"
    return f"I {AFTER_I.get(verb.lower()) or _without_s(verb)}"


def _without_s(verb: str) -> str:
    if verb.endswith("ies") and len(verb) > len("dies"):
        return verb.removesuffix("ies") + "y"
    if verb.endswith(("ches", "shes", "sses", "xes", "oes")):
        return verb.removesuffix("es")
    if verb.endswith("ss"):
        return verb
    return verb.removesuffix("s")


def _own_word(mention: regex.Match[str]) -> str:
    said = mention[0].lower()
    if mention["german"]:
        return "mir"
    return OPENINGS.get(said) or MENTIONS.get(said) or mention[0]


def _swap(text: str, forms: Mapping[str, str]) -> str:
    def form_of(found: regex.Match[str]) -> str:
        said = found[0]
        return forms.get(said) or forms.get(said.lower().replace("’", "'"), said)

    return PHRASE.sub(form_of, text)


def _unused_name(text: str) -> str:
    for name in NAMES:
        if name.lower() not in text.lower():
            return name
    return "User"
