"""Finds the value that follows a word for a password or a key, in some thirty languages."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

import regex

from memories.language import words
from memories.language.secrets.key_formats import Span, looks_random

MASK = "[secret]"

PHRASE = (
    r"pass ?phrase|(?:recovery|seed|secret|mnemonic|backup) (?:phrase|words)"
    r"|phrase (?:secrète|de passe|de récupération)|frase (?:semilla|secreta|de recuperaci[oó]n)"
    r"|(?:кодовая|секретная|сид)[ -]фраза|助记词|助記詞|パスフレーズ"
)
# Languages that put "my" and "the" at the end of a word get room for it.
PASSWORD = (
    r"pass(?:word|wd|code)|(?:api|access|secret|private|licen[cs]e)[ _-]?key"
    r"|(?:client|api|app|jwt)[ _-]?secret|(?:api|access|auth|bearer|refresh|session|bot)[ _-]?token"
    r"|passwort|kennwort|contrase[ñn]a|contrasenya|senha|palavra-passe|mot de passe|mdp|wachtwoord"
    r"|lösenord(?:et)?|passord(?:et)?|adgangskoden?|kodeord(?:et)?|salasana(?:ni)?|has[łl]o|heslo"
    r"|jelsz(?:ó|avam)|parola(?: mea)?|lozinka|[şs]ifre(?:m|si|miz)?|kata sandi|kata laluan"
    r"|mật khẩu|пароль|парола|κωδικός(?: πρόσβασης)?|סיסמה|كلمة (?:المرور|السر)|رمز عبور|पासवर्ड"
    r"|รหัสผ่าน|密码|密碼|口令|密钥|秘钥|密鑰|金鑰|私钥|パスワード|秘密鍵|비밀번호|비번|패스워드|암호"
)
# These have everyday meanings, so their value has to look the part.
TOKEN = r"token|secret|pwd?|pass|clave|токен|令牌|トークン|토큰"
KEY = (
    r"(?<!public[ _-]?)key|credentials?|schlüssel|cl[ée]f?|llave|chave|chiave|sleutel|nyckel|klucz"
    r"|klíč|anahtar(?:ım?)?|kunci|khóa|ключ|مفتاح|מפתח|कुंजी|キー|키"
)
PIN = r"pin(?:[ -]?(?:code|number|码|碼|コード))?|cvv|cvc|пин(?:-код)?|暗証番号"
LABEL = rf"(?P<phrase>{PHRASE})|{PASSWORD}|(?P<token>{TOKEN})|(?P<key>{KEY})|(?P<pin>{PIN})"
# A label may end a name, as in DB_PASSWORD and dbPassword, but not a word, as in monkey.
START = r"(?=\p{L})(?:(?<![a-z])|(?=[^a-z])|(?-i:(?<=\p{Ll})(?=\p{Lu})))"
# As in "password for the guest wifi is".
WHAT_FOR = (
    r"(?: (?:for|to|of|on|at|api|wi-?fi|für|fürs|vom|de|del|della|di|du|do|da|para|pour|per|voor"
    r"|van|till|til|k|của|saya|от|для|к|שלי)(?: [\w.@'’-]{1,60}){0,5}?)??"
)
IS = (
    r"(?:['’]s|\s(?:is|was|are|ist|lautet|es|est|c['’]est|é|è|e|este|är|er|on|je|jest|adalah|là"
    r"|это|είναι|היא|هي|هو|to))(?:\s(?:now|still|just|set to|changed to))?:?\s{1,20}"
    r"|\s?(?:就?是|为|為|改成|改为|は|[은는이가]|คือ)[:：、]?\s?|\s[—–-]\s"
)
ASSIGNS = r"[\"'*]{0,2}[ \t]{0,20}(?::=|=>|[:=：])(?:\*\*)?\s{0,20}"
NEXT_TO = rf"(?: от \w{{1,60}})? |(?<=[{words.UNSPACED}])(?=[a-z\d])"
LEAD = regex.compile(
    rf"{START}(?:{LABEL})(?:{WHAT_FOR}(?:(?P<assigns>{ASSIGNS})|(?P<says>{IS}))|{NEXT_TO})",
    regex.IGNORECASE,
)
QUOTED = r"\"[^\"\n]{1,300}\"|'[^'\n]{1,300}'|`[^`\n]{1,300}`|[“„«「][^”“»」\n]{1,300}[”“»」]"
# Where words are not spaced, a change of script ends the value.
VALUE = regex.compile(
    rf"(?P<quoted>{QUOTED})|(?P<unspaced>[{words.UNSPACED}]+)"
    rf"|[^\s，。、{words.UNSPACED}]*[^\s.,;，。、{words.UNSPACED}]"
)
LABEL_WORDS = regex.compile(
    rf"{START}(?:{LABEL})(?![a-z])|\b(?:card|credit|number|new|export)\b", regex.IGNORECASE
)
STATES = """
    wrong right incorrect invalid insecure correct valid weak strong long short safe secure secret
    empty blank missing gone lost stolen forgotten old new fine ok okay bad good optional important
    different falsch kept written hidden somewhere always never still
"""
CONJUNCTIONS = ("and", "but", "so", "because", "und", "aber", "y", "pero", "et", "mais", "e", "и")
# Only so much is read for each label, which keeps a text full of labels cheap.
JUDGED_CHARS = 400
KEY_CHARS = 64
DIGITS = frozenset("0123456789０１２３４５６７８９")
SYMBOLS = "!@#$%^&*_+=/-"

Match = regex.Match[str]


def spans(text: str) -> Iterator[Span]:
    position = 0
    while lead := LEAD.search(text, position):
        start = position = lead.end()
        following = text[start : start + JUDGED_CHARS]
        if length := _secret_length(lead, following):
            position += length
            # It may be longer than what was judged.
            if " " not in following and (whole := VALUE.match(text, start)):
                position = max(position, whole.end())
            yield start, position


def _secret_length(lead: Match, following: str) -> int:
    value = VALUE.match(following)
    if not value or following.startswith(MASK):
        return 0
    if _takes_words(lead, value) and (phrase := _phrase(lead, following)):
        return len(phrase)
    if _is_secret(lead, value):
        return value.end()
    return 0


def _is_secret(lead: Match, value: Match) -> bool:
    word = value[0]
    is_joined = bool(lead["assigns"] or lead["says"])
    if lead["pin"]:
        return is_joined and word.strip("\"'!?)").isdigit() and 3 <= len(word) <= 10
    if lead["token"] or lead["key"]:
        if is_joined and _is_a_token(lead, value):
            return True
        return _is_a_key(word.strip("\"'`“”!?)"))
    if not is_joined:
        return _is_odd(word) and _has_digit(word) and "://" not in word
    if _is_assigned(lead) or value["quoted"] or _is_odd(word):
        return True
    return _is_a_last_word(lead, value)


def _is_assigned(lead: Match) -> bool:
    """After a line break, the label may have been a heading."""
    return bool(lead["assigns"]) and "\n" not in lead["assigns"]


def _is_a_token(lead: Match, value: Match) -> bool:
    if len(value[0]) < 8:
        return False
    is_a_setting = bool(lead["assigns"]) and lead[0].isupper()  # As in STRIPE_KEY=.
    if lead["key"]:
        return is_a_setting and _has_digit(value[0])
    return _has_digit(value[0]) or bool(value["quoted"]) or (is_a_setting and value[0].isalpha())


def _is_a_key(word: str) -> bool:
    """Unlike the name of a column, a file or a ticket."""
    if len(word) < 12 or not word.isascii() or "(" in word or "://" in word:
        return False
    if not _has_digit(word):
        return len(word) >= 24 and not word.islower() and looks_random(word[:KEY_CHARS])
    word = word[:KEY_CHARS]
    pieces = "".join(sign if sign.isalnum() else " " for sign in word).split()
    has_a_long_code = any(len(piece) >= 16 and _has_digit(piece) for piece in pieces)
    is_a_uuid = [len(piece) for piece in pieces] == [8, 4, 4, 4, 12]
    return has_a_long_code or is_a_uuid or looks_random(word)


def _is_odd(word: str) -> bool:
    """Has a digit, a symbol or a capital inside, unlike the words in "my password is too short"."""
    return len(word) >= 4 and (_has_digit(word) or any(map(_is_odd_pair, word, word[1:])))


def _is_odd_pair(first: str, second: str) -> bool:
    return (first in SYMBOLS and second.isalnum()) or (first.islower() and second.isupper())


def _has_digit(word: str) -> bool:
    return not DIGITS.isdisjoint(word)


def _is_a_last_word(lead: Match, value: Match) -> bool:
    """As in "my password is sunflower"."""
    word = value[0].rstrip("!")
    # Without spaces, a long run is a clause, and a particle opens any remark about a password.
    if value["unspaced"] and (len(word) > 6 or "是" not in lead[0]):
        return False
    rest = value.string[value.end() :]
    ends_the_clause = not rest.strip(" .。") or rest.startswith((". ", ", ", "; ", "\n", " and "))
    return ends_the_clause and len(word) >= 4 and word.isalpha() and not _is_a_state(word)


def _takes_words(lead: Match, value: Match) -> bool:
    if lead["token"] or lead["key"] or lead["pin"] or value["quoted"]:
        return False
    if lead["phrase"]:
        return bool(lead["assigns"] or lead["says"])
    # Only in English can we tell a password's words from a remark about it.
    is_english = not {"is", "was", "'s", "’s"}.isdisjoint((lead["says"] or "").split())
    return value[0].isalpha() and (is_english or _is_assigned(lead))


def _phrase(lead: Match, following: str) -> str:
    """The words of a passphrase, unless they say something about it."""
    found = _clause(following)
    if not lead["phrase"]:
        found = list(takewhile(_is_a_content_word, found))
    if len(found) < 2:
        return ""
    if not lead["assigns"] and _is_a_remark(lead, found):
        return ""
    return " ".join(found).rstrip(".,;!?。")


def _clause(following: str) -> list[str]:
    """Commas may part a phrase's words, so only one before a function word ends it."""
    found = []
    for word, next_word in pairwise([*following.partition("\n")[0].split(" "), ""]):
        opens_a_clause = word in CONJUNCTIONS and _is_a_function_word(next_word)
        if not word or opens_a_clause or word.endswith(":") or "=" in word:
            break
        found.append(word)
        if word[-1] in ".;!?。" or (word[-1] == "," and _is_a_function_word(next_word)):
            break
    return found


def _is_a_remark(lead: Match, found: list[str]) -> bool:
    """As in "my passphrase is in the safe"."""
    plain = [word.strip(".,;!?").casefold() for word in found]
    # A remark of this length would have some grammar.
    if len(plain) >= 4 and all(word.isalpha() and _is_a_content_word(word) for word in plain):
        return False
    if _is_a_state(plain[0]) or _is_a_state(plain[-1]) or plain[0].endswith("ly"):
        return True
    if not lead["phrase"]:
        return len(plain) < 3 or plain[0].endswith("ing")
    return _is_a_function_word(plain[0]) and plain[0] not in ("the", "my", "i", "we", "all")


def _is_a_state(word: str) -> bool:
    return word.casefold() in STATES.split() or (len(word) > 3 and word.endswith("ed"))


def _is_a_function_word(word: str) -> bool:
    return words.fold(word).replace("’", "'").partition("'")[0] in words.FUNCTION_WORDS


def _is_a_content_word(word: str) -> bool:
    return not _is_a_function_word(word.rstrip(".,;!?"))
