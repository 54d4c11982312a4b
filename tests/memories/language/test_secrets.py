import pytest

from memories.language.secrets import mask

# In pieces, so that secret scanners pass over this file.
KEY = "sk-" + "abcDEF1234567890abcDEF12"
PRIVATE_KEY = "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("my password is hunter2.", "my password is [secret]."),
        (
            "The password for the guest wifi is sunflower",
            "The password for the guest wifi is [secret]",
        ),
        ('password: "correct horse"', "password: [secret]"),
        ("DB_PASSWORD=s3cret", "DB_PASSWORD=[secret]"),
        ("Mein Passwort ist Geheim123", "Mein Passwort ist [secret]"),
        ("我的密码是abc123", "我的密码是[secret]"),
        ("redis://:p@ss@cache/0", "redis://:[secret]@cache/0"),
        (f"use {KEY} here", "use [secret] here"),
        ("Authorization: Bearer abc123def456ghi", "Authorization: Bearer [secret]"),
        (f"key: {PRIVATE_KEY} end", "key: [secret] end"),
        ("card 4111 1111 1111 1111 please", "card [secret] please"),
        ("my PIN is 4821", "my PIN is [secret]"),
    ],
)
def test_a_secret_is_masked_once(text, masked):
    assert mask(text) == mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "I take a risk-based approach to task-management",
        "My password is too short",
        "The password is expired.",
        "I keep my passwords in a password manager",
        "Each token is about four characters",
        "Order 4111 1111 1111 1112 has shipped",
        "Call +44 20 7946 0958",
        "See https://example.org:8080/a@b",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    ],
)
def test_ordinary_words_are_untouched(text):
    assert mask(text) == text
