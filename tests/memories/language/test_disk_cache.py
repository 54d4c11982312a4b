import os
import pickle
import subprocess
import sys

import pytest
import regex

from memories.language import disk_cache, examples
from memories.language.sharing import patterns, shapes


def test_what_failed_halfway_is_made_again(tmp_path):
    def fail(draft):
        draft.write_text("half")
        raise OSError

    with pytest.raises(OSError):  # noqa: PT011
        disk_cache.made(tmp_path / "notes.txt", fail)
    made = disk_cache.made(tmp_path / "notes.txt", lambda draft: draft.write_text("whole"))
    assert made.read_text() == "whole"


def test_vectors_that_are_there_need_no_right_to_write(tmp_path, settings):
    settings.CACHE_DIR = tmp_path
    examples.embedded([["otter"]], lambda lines: [[1.0]], "model")
    [saved] = tmp_path.glob("examples/*.npy")
    lock = saved.with_suffix(".npy.lock")
    lock.unlink(missing_ok=True)
    lock.mkdir()  # Which not even root can open.
    [vectors] = examples.embedded([["otter"]], lambda lines: [[2.0]], "model")
    assert vectors.tolist() == [[1.0]]


def test_the_next_process_compiles_no_pattern_again(tmp_path, settings, monkeypatch):
    settings.CACHE_DIR = tmp_path
    source = r"(?P<animal>otter|heron)s?"
    patterns.preload([source])
    monkeypatch.setattr(patterns, "_by_source", {})
    with monkeypatch.context() as next_process:
        next_process.delattr(regex, "compile")
        patterns.preload([source])
        assert patterns.compiled(source).match("herons")["animal"] == "heron"


def test_every_process_spells_the_shapes_of_a_request_alike():
    script = f"from {shapes.__name__} import *; print(ascii(grammars()[0].roles['what']))"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == ascii(shapes.grammars()[0].roles["what"])


def test_a_file_of_patterns_can_run_nothing_else(tmp_path, settings):
    settings.CACHE_DIR = tmp_path
    patterns.preload(["wasp"])
    [saved] = [path for path in tmp_path.glob("patterns/*") if not path.suffix]
    saved.write_bytes(pickle.dumps([os.getcwd]))
    with pytest.raises(pickle.UnpicklingError):
        patterns.preload(["wasp"])
