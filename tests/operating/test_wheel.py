"""The wheel, run by an ordinary user from an empty folder, with no network."""

import os
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import httpx2
import pytest
from django.conf import settings
from packaging.requirements import Requirement

from memories.language.loading import load_models
from memoryhub.environment import IS_ROOT
from memoryhub.openwebui.plugin import ACTION
from memoryhub.postgres.programs import find_programs
from tests.operating.turns import assert_stored_once, recalled, retain, sign_in, statement
from tests.support.server import ROOT, Server

pytestmark = pytest.mark.e2e

PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
AS_NOBODY = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] if IS_ROOT else []
# Only fetching a model needs these.
LEFT_OUT = {"torch", "sentence-transformers", "onnx"}
# This sees what Python code tries, not what a compiled library does by itself.
NO_NETWORK = """
import sys

def refuse(event, arguments):
    if event == "socket.connect":
        address = arguments[1]
    elif event == "socket.getaddrinfo":
        address = arguments
    else:
        return
    if isinstance(address, tuple) and address[0] != "127.0.0.1":
        print("Tried the network:", address, file=sys.stderr, flush=True)
        raise OSError("Network is unreachable")

sys.addaudithook(refuse)
"""


def needed(requirements, extras=("",)):
    """The installed distributions that these requirements lead to."""
    for wanted in map(Requirement, requirements or ()):
        applies = not wanted.marker or any(
            wanted.marker.evaluate({"extra": extra}) for extra in extras
        )
        if applies and wanted.name not in LEFT_OUT:
            yield (distribution := metadata.distribution(wanted.name))
            yield from needed(distribution.requires, ["", *wanted.extras])


def install(folder):
    """Into a new venv, with copies of only those of our packages that the wheel asks for."""
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT], check=True)
    # Root's own Python may be closed to others.
    python = shutil.which(PYTHON, path=os.defpath) or sys.executable
    subprocess.run([python, "-m", "venv", "--without-pip", venv := folder / "venv"], check=True)
    pip = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        venv,
        "install",
        "--no-deps",
        *folder.glob("*.whl"),
    ]
    subprocess.run(pip, check=True)
    packages = venv / "lib" / PYTHON / "site-packages"
    [ours] = metadata.distributions(path=[str(packages)])
    for distribution in {found.name: found for found in needed(ours.requires)}.values():
        for file in distribution.files:
            if ".." not in file.parts:
                (packages / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file.locate(), packages / file)
    (packages / "no_network.py").write_text(NO_NETWORK)
    (packages / "no_network.pth").write_text("import no_network")
    return venv / "bin" / "memoryhub"


def home_with_downloads(home):
    load_models()
    find_programs()
    (cache := home / ".cache" / "memoryhub").mkdir(parents=True)
    for download in [settings.CACHE_DIR / "models", *settings.CACHE_DIR.glob("postgres-*")]:
        (cache / download.name).symlink_to(download)
    for folder in (home, cache.parent, cache) if IS_ROOT else ():
        shutil.chown(folder, "nobody")
    return home


@pytest.fixture(scope="module")
def hub(with_llm):
    server = Server(**with_llm, DATA_DIR="", CACHE_DIR="")
    server.folder.chmod(0o755)
    home = home_with_downloads(server.folder / "home")
    clean = [
        "env",
        "-u",
        "XDG_CACHE_HOME",
        "-u",
        "XDG_DATA_HOME",
        "-u",
        "PYTHONPATH",
        f"HOME={home}",
    ]
    server.program = [*AS_NOBODY, *clean, install(server.folder / "installed")]
    server.data_dir = Path(home, ".local/share/memoryhub")
    with server:
        yield server


def test_it_learns_and_recalls_as_an_ordinary_user_with_no_network(hub):
    with hub.client("ann") as ann:
        assert_stored_once(ann, retain(ann, 214))
        assert recalled(ann) == [statement(214)]
    assert hub.data_dir.stat().st_uid != 0
    assert "  memoryhub connect" in hub.output
    assert "Tried the network" not in hub.output


def test_its_action_has_the_panels_script_and_style(hub):
    served = httpx2.get(f"{hub.url}/openwebui/plugins/action.py", trust_env=False, timeout=60)
    assert served.text == ACTION.source


def test_its_pages_have_their_templates_and_static_files(hub):
    with httpx2.Client(base_url=hub.url, trust_env=False, timeout=60) as browser:
        sign_in(browser, hub.output)
        for page in ("/", "/admin/", "/api/docs"):
            files = re.findall(r'"(/static/[^"]+)"', browser.get(page).raise_for_status().text)
            assert {browser.get(file).status_code for file in files} == {200}
