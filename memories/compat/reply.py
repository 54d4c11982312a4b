import regex

GAP = regex.compile(r"[\s,]*")
