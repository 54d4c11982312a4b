import regex

from memories.language.injected import TAG

NOT_SAID = regex.compile(
    rf"<({TAG}|memory_context|attached_files|think|thinking|details)\b[^>]{{0,200}}>"
    r".*?(?:</\1>|\Z)",
    regex.DOTALL,
)
