"""A table of questions and answers. A row becomes one memory that holds both."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import regex

from memories.imports import records
from memories.imports.markdown import cutting
from memories.search import sections

NAMES = {
    "question": (
        *("question", "questions", "questiontext", "q", "faq", "faqquestion", "query"),
        *("frage", "pregunta", "pergunta", "domanda", "vraag", "вопрос", "问题", "質問"),
    ),
    "answer": (
        *("answer", "answers", "answertext", "a", "faqanswer", "response", "reply", "antwort"),
        *("réponse", "reponse", "respuesta", "resposta", "risposta", "antwoord", "ответ"),
        *("答案", "回答"),
    ),
    "topic": ("topic", "category", "section"),
}
COLUMNS = {name: column for column, names in NAMES.items() for name in names}
ENTRY = regex.compile(r"(?:.*\n)?Q: .*\nA: ")
WHOLE_CHARS = 1200  # A longer answer might never fit in a block.


@dataclass(frozen=True)
class Row:
    topic: str
    question: str
    answer: str

    @classmethod
    def of(cls, cells: Mapping[str, str]) -> "Row":
        question, topic = (" ".join(_cell(cells, name).split()) for name in ("question", "topic"))
        return cls(topic, question, _cell(cells, "answer"))

    @property
    def headings(self) -> list[str]:
        """A topic such as "Contractors" may change what the answer means."""
        return list(filter(None, [self.topic]))

    @property
    def problem(self) -> str:
        if not self.question:
            return "It has no question."
        if not self.answer:
            return "It has no answer."
        return ""

    def content(self, answer: str) -> str:
        return sections.headed(self.headings, f"Q: {self.question}\nA: {answer}")

    def passages(self) -> list[str]:
        """A very long answer is cut, and each part has the question."""
        if len(self.answer) <= WHOLE_CHARS:
            return [self.content(self.answer)]
        pieces = [piece for line in self.answer.split("\n") for piece in cutting.prose(line, 0)]
        return [self.content(part) for part, _ in cutting.bodies(pieces)]


def is_header(names: Collection[str]) -> bool:
    """With a column that is plainly the content, the others only describe it."""
    columns = {COLUMNS.get(name) for name in names}
    return {"question", "answer"} <= columns and not {"content", "memory"}.intersection(names)


def is_entry(content: str) -> bool:
    return bool(ENTRY.match(content))


def as_records(
    found: Mapping[int, dict[str, str]], left_out: dict[int, str]
) -> dict[int, dict[str, str]]:
    """Adds the rows that lack a half to `left_out`."""
    whole = {}
    for line, cells in found.items():
        row = Row.of(cells)
        if row.problem:
            left_out[line] = row.problem
        else:
            whole[line] = cells | {"content": row.content(row.answer)}
    return whole


def _cell(cells: Mapping[str, str], column: str) -> str:
    text = next((cells[name] for name in NAMES[column] if name in cells), "")
    return records.STRAY.sub("", text).replace("\xa0", " ").strip()
