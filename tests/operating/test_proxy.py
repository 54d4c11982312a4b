"""Behind a real nginx with HTTPS, configured by the file in deploy/."""

import ssl
import subprocess
from zipfile import ZipFile

import httpx2
import pytest

from memories import limits
from tests.operating.services import Daemon
from tests.operating.turns import sign_in
from tests.support.server import ROOT, Server, free_port

pytestmark = pytest.mark.e2e

CERTIFICATE = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"


def nginx(hub, port):
    site = (ROOT / "deploy" / "nginx.conf").read_text()
    for example, ours in {
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8000": f"127.0.0.1:{hub.port}",
        "/etc/ssl/memoryhub": hub.folder,
        "/var/log/nginx": hub.folder,
    }.items():
        assert example in site
        site = site.replace(example, str(ours))
    scratch = "".join(
        f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    config = hub.folder / "nginx.conf"
    config.write_text(
        f"daemon off; master_process off; pid pid; events {{}} "
        f"http {{ access_log off; {scratch} {site} }}"
    )
    command = ["openssl", *CERTIFICATE.split(), "-out", "fullchain.pem", "-keyout", "privkey.pem"]
    subprocess.run(command, cwd=hub.folder, check=True, capture_output=True)
    return Daemon(port, "nginx", "-p", hub.folder, "-c", config, "-e", "stderr")


@pytest.fixture(scope="module")
def hub():
    port = free_port()
    with (
        Server("--only", "web", URL=f"https://127.0.0.1:{port}", WEB_PROCESSES=1) as server,
        nginx(server, port),
    ):
        yield server


@pytest.fixture
def outside(hub):
    trust = ssl.create_default_context(cafile=hub.folder / "fullchain.pem")
    with httpx2.Client(
        base_url=hub.variables["URL"], verify=trust, trust_env=False, timeout=120
    ) as client:
        yield client


def test_check_deploy_is_clean(hub):
    assert (
        "no issues (0 silenced)" in hub.run("check", "--deploy", "--fail-level", "WARNING").stdout
    )


def test_signing_in_works_and_every_cookie_is_secure(hub, outside):
    assert sign_in(outside, hub.output).headers["Location"] == "/"
    assert [cookie.secure for cookie in outside.cookies.jar] == [True, True]
    page = outside.get("/", params={"q": "oboe"})
    assert page.status_code == 200
    assert "max-age" in page.headers["Strict-Transport-Security"]
    assert "oboe" not in (hub.folder / "memoryhub.log").read_text()


def test_a_large_turn_gets_through_and_its_status_url_is_the_public_one(hub, outside):
    outside.headers = {"Authorization": f"Bearer {hub.service_key}", "X-MemoryHub-User": "ann"}
    messages = [{"role": "user", "content": "la " * 3 * limits.MIB}]
    status_url = outside.post("/api/v1/retain", json={"id": "1", "messages": messages}).json()[
        "status_url"
    ]
    assert status_url.startswith(hub.variables["URL"])
    assert outside.get(status_url).json()["status"] == "queued"


def test_an_export_past_the_limit_of_other_requests_gets_through(hub, outside, tmp_path):
    with ZipFile(tmp_path / "export.zip", "w") as export:
        export.writestr("memories.txt", "I keep bees")
        export.writestr("film.mp4", bytes(130 * limits.MIB))
    outside.headers = {"Authorization": f"Bearer {hub.service_key}", "X-MemoryHub-User": "ann"}
    with (tmp_path / "export.zip").open("rb") as file:
        job = outside.post("/api/v1/imports", files={"file": file}).json()
    (tmp_path / "export.zip").unlink()
    assert job["status"] == "reading"
    assert job["status_url"].startswith(hub.variables["URL"])


def test_past_the_proxy_pages_redirect_to_it_and_programs_are_served(hub):
    with hub.client("ann") as inside:
        assert inside.get("/signin").headers["Location"] == f"{hub.variables['URL']}/signin"
        assert {
            inside.get(path).status_code for path in ("/health", "/metrics", "/api/v1/memories")
        } == {200}
