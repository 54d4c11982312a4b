import pytest
from mnemonic import Mnemonic

from memories import limits
from memories.language.secrets import is_only_a_secret, mask

# In pieces, so that secret scanners pass over this file.
KEY = "sk-" + "abcDEF1234567890abcDEF12"
BODY = "Qm7xT2kLp9Zr4VwB" + "8nYc3HdJ6sFg1AeU"
HEX = "7be04c1d9a3f5628" + "e1b7d40c96a2f385"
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
        "My passphrase is in the safe at home",
        "My seed phrase is written on paper",
        "My passphrase is much too long",
        "The password is hashed using bcrypt",
        "I need a password to protect company files",
        "Forgot password:\nClick the link in the email",
        "Mein Passwort ist zu kurz",
        "비밀번호는 안전합니다",
        "我的密码是什么",
        "密钥是用来加密数据的",
        "The key is consistency",
        "Our API key is rotated every 90 days",
        "The primary key is customer_id2",
        "My SSH key is ~/.ssh/id_ed25519",
        "The Jira key is PLATFORM-20481",
        "SORT_KEY=created_at",
        "sorted(rows, key=itemgetter(1))",
        "My monkey is Bubbles2024xQ7z",
        "The pin is on the map",
        f"My public key is {BODY}",
        f"Our price id is price_{BODY}",
        f"The plan is at https://docs.example.org/d/{BODY}/edit",
        "com.example.internationalization.MessageBundleResolver",
        "Buy apple, banana, lemon, onion, garlic, salt, sugar, butter and cheese",
    ],
)
def test_ordinary_words_are_untouched(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "key",
    [
        f"gsk_{BODY}",
        f"tvly-{BODY}",
        f"tvly-dev-{BODY}",
        f"sk-{BODY}.{HEX}",
        f"SG.{BODY[:22]}.{BODY}{BODY[:11]}",
        f"{HEX}.{BODY[:16]}",
        f"7301948265:AA{BODY}x",
        # Only the scanner knows these.
        f"lin_api_{BODY}{BODY[:8]}",
        f"dp.pt.{BODY}{BODY[:11]}",
        f"PMAK-{HEX[:24]}-{HEX}4d",
    ],
)
@pytest.mark.parametrize("sentence", ["I use {} at work.", "Café 🙂 我用 {} 登录"])
def test_a_key_is_known_by_its_form(key, sentence):
    assert mask(sentence.format(key)) == sentence.format("[secret]")


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        ("My passphrase is {}.", "correct horse battery staple"),
        ("My passphrase is {} and I live in Oslo", "the moon eats 7 lemons"),
        ("my password is {}, can you rate it?", "purple monkey dishwasher"),
        ("Passphrase: {}\nHost: nas", "river, stone, cloud, ember"),
        ("Password: {} Username: bob", "sunflower"),
        ("The passphrase is {} okay", '"two words"'),
        ("Meine Passphrase lautet {}.", "grüner Hund tanzt gern"),
        ("my passphrase is {}", "wicked green tomato soup"),
        ("set DB_PASS={}", "swordfish"),
        ("export STRIPE_KEY={}", "live4821x9"),
        ("export MISTRAL_KEY={} && run", BODY),
        ("my cohere key is {}, keep it", BODY),
        ("my search key is {}", "3f2b8c1e-77aa-4d09-9c55-0e1f2a3b4c5d"),
        ("token={} is it", BODY * 40),
        ('{{"dbPassword": {}}}', '"hunter"'),
        ("**Password:** {}", "hunter2"),
        ("my password:\n{}", "hunter2"),
        ("我的密钥是{}请记住", "abc123xyz"),
        ("密钥：{}", HEX),
        ("wifi密码{}", "88886666"),
        ("내 비밀번호는 {}입니다", "tiger2024!"),
        ("비밀번호: {}", "tiger"),
        ("APIキーは{}です", BODY),
        ("パスワードは{}です", "「ひみつ」"),
        ("le mot de passe du wifi est {}", "Soleil2024"),
        ("ma clé API est {}", BODY),
        ("la password del wifi è {}", "gatto_nero"),
        ("mi clave es {}", "perrito123"),
        ("пароль от вайфая {}", "kotik2020"),
        ("мой ключ: {}", HEX),
        ("moje hasło to {}", "Zima2025"),
        ("şifrem {}", "kedi1234"),
        ("mật khẩu của tôi là {}", "meo12345"),
        ("كلمة المرور هي {}", "qamar99"),
        ("मेरा पासवर्ड {} है", "chand@123"),
    ],
)
def test_a_labelled_value_is_masked_whole_and_alone(sentence, secret):
    masked = sentence.format("[secret]")
    assert mask(sentence.format(secret)) == mask(masked) == masked


@pytest.mark.parametrize("language", ["english", "spanish", "japanese", "chinese_simplified"])
@pytest.mark.parametrize("size", [16, 32])
def test_a_seed_phrase_needs_no_label(language, size):
    phrase = Mnemonic(language).to_mnemonic(bytes.fromhex(HEX * 2)[:size])
    assert mask(f"Keep these: {phrase}. Thanks") == "Keep these: [secret]. Thanks"


def test_a_seed_phrase_may_be_a_numbered_list():
    phrase = Mnemonic("english").to_mnemonic(bytes.fromhex(HEX)).title().split()
    listed = "\n".join(f"{number}. {word}" for number, word in enumerate(phrase, start=1))
    assert mask(listed) == "1. [secret]"


@pytest.mark.parametrize("text", [f"My Groq key is gsk_{BODY}", f"export STRIPE_KEY={BODY}"])
def test_a_label_and_its_secret_are_not_worth_keeping(text):
    assert is_only_a_secret(mask(text))
    assert not is_only_a_secret(mask(f"I deploy from Oslo. {text}"))


@pytest.mark.parametrize("piece", ["token=", "password ", "“", "\n", "key is ", "a.", "eyJ-"])
def test_a_secret_is_found_after_a_message_full_of_near_misses(piece):
    filler = piece * (limits.MESSAGE_CHARS // len(piece))
    assert mask(f"{filler}. I use {KEY}").endswith("I use [secret]")
