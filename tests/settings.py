"""The real settings, on a throwaway data folder and whatever the developer's own variables say."""

import atexit
import os
import shutil
import tempfile

for name in [
    name for name in os.environ if name.startswith("MEMORYHUB_") and name != "MEMORYHUB_CACHE_DIR"
]:
    del os.environ[name]
os.environ["MEMORYHUB_DATA_DIR"] = tempfile.mkdtemp(prefix="memoryhub-tests-")
atexit.register(shutil.rmtree, os.environ["MEMORYHUB_DATA_DIR"], ignore_errors=True)
# As under `serve`: for small vectors, its threads only spin.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Blank values, so that a .env file can't point the tests at a real database or LLM.
os.environ |= {
    f"MEMORYHUB_{name}": ""
    for name in ("DATABASE_URL", "BROKER_URL", "LLM_URL", "EMBEDDER_URL", "URL")
}
os.environ |= {f"MEMORYHUB_OIDC_{name}": "" for name in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")}

from memoryhub.settings import *  # noqa: E402, F403

SECRET_KEY = "for tests only"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
LLM_RETRY_DELAYS = [0, 0]
LLM_TIMEOUT = 5
EMBEDDER_TIMEOUT = 90
# Tests in this process do the worker's job themselves; the end-to-end ones use a real broker.
CELERY_BROKER_URL = "memory://"
CELERY_BROKER_TRANSPORT_OPTIONS = {}
