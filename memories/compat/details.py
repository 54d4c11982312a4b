import regex

GERMAN = regex.compile(
    r"\b(?:der|das|des|ich|ist|eine[nmr]?|mein\w*|nutzer\w*)\b", regex.IGNORECASE
)
