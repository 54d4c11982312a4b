"""What keeps MemoryHub from starting is told in one line, with what to do."""

import shutil
import socket
from pathlib import Path

import pytest

from tests.operating.services import Postgres
from tests.support.server import Server, free_port

pytestmark = pytest.mark.e2e


def complaint(*command, **variables):
    server = Server(**variables)
    try:
        done = server.run(*command or ("serve", "--port", server.port), check=False, timeout=300)
        assert not (server.data_dir / "postgres" / "postmaster.pid").exists()
    finally:
        shutil.rmtree(server.folder)
    assert done.returncode == 1
    [line] = (done.stderr or done.stdout).splitlines()
    return line


def test_a_taken_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another with --port" in complaint("serve", "--port", taken.getsockname()[1])


def test_an_outside_postgres_without_pgvector():
    installed = Path("/usr/lib/postgresql").glob("*")
    plain = [
        at
        for at in installed
        if not Path(f"/usr/share/postgresql/{at.name}/extension/vector.control").exists()
    ]
    assert plain, "This test needs Debian's `postgresql` package, without pgvector."
    postgres = Postgres()
    postgres.programs = plain[0] / "bin"
    with postgres:
        assert "lacks pgvector" in complaint(DATABASE_URL=postgres.database(pgvector=False))


def test_pgvector_that_only_a_superuser_can_enable(postgres):
    assert "CREATE EXTENSION vector" in complaint(DATABASE_URL=postgres.database(pgvector=False))


def test_no_postgres_with_pgvector_and_nothing_to_install_it_with(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "pgvector 0.8 or newer is missing. Run: " in complaint(CACHE_DIR=tmp_path)


@pytest.mark.parametrize("command", [(), ("doctor",)])
def test_a_database_that_is_away(command):
    line = complaint(
        *command, DATABASE_URL=f"postgres://hub:not-a-real-pw@127.0.0.1:{free_port()}/hub"
    )
    assert "MEMORYHUB_DATABASE_URL" in line
    assert "not-a-real-pw" not in line


@pytest.mark.parametrize(
    "url", ["mysql://hub:not-a-real-pw@db/hub", "postgres://hub:not-a-real-pw%@db/hub"]
)
def test_a_database_url_that_cannot_be_read(url):
    line = complaint(DATABASE_URL=url)
    assert "MEMORYHUB_DATABASE_URL" in line
    assert "not-a-real-pw" not in line


def test_a_number_that_is_none():
    assert "MEMORYHUB_WEB_PROCESSES" in complaint(WEB_PROCESSES="two")


def test_a_model_that_cannot_be_fetched(postgres, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    line = complaint(
        DATABASE_URL=postgres.database(), CACHE_DIR=tmp_path, EMBEDDER="nobody/no-such-model"
    )
    assert "Can't fetch the model nobody/no-such-model" in line
