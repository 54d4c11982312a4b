"""Spots e-mail addresses and phone numbers."""

from phonenumbers import Leniency, PhoneNumberMatcher

# A number with no country code is tried as one of these. Most other countries' fit one of them.
REGIONS = ("US", "GB", "DE", "FR", "ES", "BR", "RU", "IN", "CN", "JP", "KR")


def has_contact(text: str) -> bool:
    # The ids and user names in a link are not ways to reach anyone.
    words = [word for word in text.split() if "://" not in word]
    return any(map(_is_address, words)) or _has_phone_number(" ".join(words))


def _is_address(word: str) -> bool:
    """As against a mention, a decorator or a version such as react@18.2."""
    name, _, domain = word.rpartition("@")
    labels = domain.split(".")
    return any(map(str.isalnum, name)) and any(label[:2].isalpha() for label in labels[1:])


def _has_phone_number(text: str) -> bool:
    if PhoneNumberMatcher(text, None, Leniency.POSSIBLE).has_next():
        return True
    return any(
        PhoneNumberMatcher(text, region, Leniency.STRICT_GROUPING).has_next() for region in REGIONS
    )
