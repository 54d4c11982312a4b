import regex

LABEL = (
    r"pass(?:word|wd|phrase|code|wort)|kennwort|contraseña|senha|mot de passe|wachtwoord"
    r"|пароль|密码|パスワード"
    r"|(?:api|access|secret|private|licen[cs]e)[ _-]?key|(?:client|api|app|jwt)[ _-]?secret"
    r"|(?:api|access|auth|bearer|refresh|session|bot)[ _-]?token|(?:recovery|seed) phrase"
)
LABELLED = rf"(?<![a-z])(?:{LABEL})"
# As in "password for the guest wifi is".
WHAT_FOR = r"(?: (?:for|to|of|on|at|für|de|del|от)(?: [\w.@'’-]+){1,5}?)?"
IS = (
    r"(?:['’]s|\s(?:is|was|ist|lautet|es|est|é|это|to))"
    r"(?:\s(?:now|still|just|set to|changed to))?:?\s+|是|は|\s[—–-]\s"
)
QUOTED = r"\"[^\"\n]{1,200}\"|'[^'\n]{1,200}'|`[^`\n]{1,200}`|“[^”\n]{1,200}”"
VALUE = r"[^\s，。]*[^\s.,;，。]"
# Has a digit, a symbol or a capital inside, unlike the words in "my password is too short".
ODD_VALUE = rf"(?=\S{{0,60}}?(?:\d|[!@#$%^&*_+=/-]\w|(?-i:\p{{Ll}}\p{{Lu}})))(?=\S{{4}}){VALUE}"
STATE = (
    r"(?:\w+ed|wrong|right|in(?:correct|valid|secure)|correct|valid|weak|strong|long|short"
    r"|safe|secure|secret|empty|blank|missing|gone|lost|stolen|forgotten|old|new"
    r"|fine|ok|okay|bad|good|optional|important|different|falsch)\b"
)

# Each of these matches the secret alone: \K drops what leads up to it.
PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?s:.*?)(?:-----END [A-Z ]{0,40}-----|\Z)"
)
IN_A_URL = r"://[^\s:/@]{0,100}:\K[^\s/]{1,200}(?=@[\w\[])"
KNOWN_TOKEN = (
    r"(?<![\w-])(?-i:"
    r"(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|hf_|mh_|npm_|pypi-|AIza)"
    r"(?=[\w-]{0,60}[\dA-Z])[\w-]{16,}"
    r"|(?:AKIA|ASIA)[A-Z\d]{16}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"
)
IN_A_HEADER = r"\b(?:bearer|authorization: basic) \K(?=\S{0,60}[\d=])[\w.~+/=-]{12,}"
ASSIGNED = rf"{LABELLED}{WHAT_FOR}[\"']?[ \t]*[:=：][ \t]*\K(?:{QUOTED}|{VALUE})"
AFTER_A_VAGUE_LABEL = (
    rf"(?<![a-z])(?:token|secret|pwd?|pass)[\"']?(?:\s*[:=]\s*|{IS})\K"
    rf"(?=\S{{8}})(?:{QUOTED}|(?=\S*\d){VALUE})"
)
IN_A_SENTENCE = (
    rf"{LABELLED}{WHAT_FOR}(?:{IS})\K"
    rf"(?:{QUOTED}|{ODD_VALUE}|(?!{STATE})\p{{L}}{{4,}}(?=[.!。]?(?:\s*$)|[.,;]\s| and ))"
)
NEXT_TO_A_LABEL = rf"{LABELLED} \K(?=\S{{0,60}}\d){ODD_VALUE}"
PIN = rf"\b(?:pin(?: code| number)?|cvv|cvc){WHAT_FOR}(?:\s*[:=]\s*|{IS})\K\d{{3,8}}\b"

PATTERNS = [
    regex.compile(pattern, regex.IGNORECASE)
    for pattern in (
        PRIVATE_KEY,
        IN_A_URL,
        KNOWN_TOKEN,
        IN_A_HEADER,
        ASSIGNED,
        AFTER_A_VAGUE_LABEL,
        IN_A_SENTENCE,
        NEXT_TO_A_LABEL,
        PIN,
    )
]
LABEL_WORDS = regex.compile(
    rf"{LABEL}|\b(?:token|secret|pin|card|credit|number|new)\b", regex.IGNORECASE
)
