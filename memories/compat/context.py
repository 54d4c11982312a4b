from memories.language.injected import TAG
from memories.recall.context import NOTES

OPENING = f"<{TAG}>\n{NOTES}"
