"""What the commands print of an import of documents."""

from collections.abc import Iterator, Mapping

from memories.imports.documents.planning import Fate
from memories.imports.report import Report
from memories.models import Import, Outcome


def of_documents(report: Report) -> Iterator[str]:
    for file in report.skipped:
        yield f"{file.path}: skipped. {file.skipped}\n"
    for file in report.documents:
        if file.missing:
            yield f"{file.path}: no longer there. {_counts(file.counts)}.\n"
        elif file.counts.keys() - {Fate.UNCHANGED}:
            yield f"{file.path}: {_counts(file.counts)}.\n"
    for kept in report.kept:
        yield f"{kept['path']}, {kept['place'].lower()}: kept. {kept['reason']}\n"
    for row in report.left_out.filter(outcome=Outcome.REJECTED):
        yield f"{row.where}: left out. {row.reason}\n"
    name = f"Import {report.job.pk}"
    if report.job.status == Import.Stage.PREVIEW:
        name = "Preview, with nothing imported"
    yield f"{name}: {_counts(report.passages)}.\n"
    if report.pending:
        yield f"{report.pending} wait for the team's moderators.\n"


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{counts.get(fate, 0)} {fate}" for fate in Fate)
