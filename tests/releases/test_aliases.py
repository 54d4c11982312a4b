import pickle
import subprocess
import sys

import pytest

from memories import aliases
from tests.releases.surface import ROOT


def test_a_module_that_only_moved_is_the_same_module():
    from memories import usage
    from memories.recall import usage as moved

    assert usage is moved
    assert pickle.loads(b"cmemories.candidate\nCandidate\n.")("I row.").content == "I row."


def test_a_star_import_finds_the_names_of_a_module_that_became_a_package():
    found = {}
    exec("from memories.curate import *", found)
    assert {"edit", "trash", "restore", "link"} <= found.keys()


def test_what_was_never_released_is_not_found():
    with pytest.raises(ImportError):
        from memories import nothing
    with pytest.raises(ImportError):
        from memories.curate import nothing  # noqa: F401


def test_the_product_itself_uses_no_alias():
    files = {path: f"memories/{path.replace('.', '/')}*" for path in aliases.HOMES}
    gone = [path for path, pattern in files.items() if not list(ROOT.glob(pattern))]
    program = f"""
import django, sys
django.setup()
import memoryhub.urls, memories.tasks
print([path for path in {gone} if "memories." + path in sys.modules])
"""
    run = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert gone
    assert run.stdout == "[]\n", run.stderr
