"""Watches the SQL of every test for a memory's status being written outside the life cycle."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PRODUCT = tuple(str(ROOT / package) for package in ("memoryhub", "memories", "policies"))
TESTS = str(ROOT / "tests")
OWNER = str(ROOT / "memories/store/lifecycle.py")
WRITE = re.compile(
    r'\s*(INSERT INTO "?memories_memory\b|UPDATE "?memories_memory\b((?! WHERE ).)*\bstatus"? =)',
    re.DOTALL,
)


class StatusWrittenError(BaseException):
    """Not an Exception, so that no handler of the product's can swallow it."""


def watch(execute, sql, parameters, many, context):
    if WRITE.match(str(sql)):
        writer = _writer()
        if writer.startswith(PRODUCT) and writer != OWNER:
            raise StatusWrittenError(writer)
    return execute(sql, parameters, many, context)


def _writer():
    """The file of the nearest caller that is ours. A test may set up what it likes."""
    frame = sys._getframe(2)
    while frame.f_back and not frame.f_code.co_filename.startswith((*PRODUCT, TESTS)):
        frame = frame.f_back
    return frame.f_code.co_filename
