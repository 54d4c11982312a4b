import shutil
from types import SimpleNamespace

import pytest
from django.core.management import CommandError

from memoryhub.postgres.cluster import Cluster


@pytest.mark.parametrize(("free", "advice"), [(2**20, "is full"), (2**30, "postgres/log")])
def test_a_postgres_that_does_not_start_is_explained(tmp_path, monkeypatch, free, advice):
    cluster = Cluster(tmp_path)
    cluster.folder.mkdir()  # It holds no database.
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=free))
    try:
        with pytest.raises(CommandError, match=advice):
            cluster.start()
    finally:
        shutil.rmtree(cluster.socket_dir)
