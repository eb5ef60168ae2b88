"""The console behind nginx, set up as the manual says, under a host name and with TLS."""

import re
import shutil
import socket
import ssl
import subprocess
import time
from base64 import b64encode
from contextlib import closing, suppress
from hashlib import sha256
from http.client import HTTPSConnection
from pathlib import Path
from types import SimpleNamespace

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from playwright.sync_api import expect

from tests.console.client import PORT, serving
from tests.support.databases import free_port
from thresher import Workspace
from thresher.config import write_settings

pytestmark = pytest.mark.integration
HOST, PASSWORD = "news.example", "芝麻开门 open"
MANUAL = Path(__file__).parents[2] / "docs/console.md"


@pytest.fixture
def proxy(workspace, tmp_path):
    write_settings(workspace.settings_file, {"console.hosts": HOST})
    with Workspace(workspace.root).accounts() as accounts:
        accounts.add("王芳", "admin", PASSWORD)
    authority, port = trustme.CA(), free_port()
    certificate = authority.issue_cert(HOST, "127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / f"{HOST}.pem")
    certificate.private_key_pem.write_to_path(tmp_path / f"{HOST}.key")
    key = x509.load_pem_x509_certificate(certificate.cert_chain_pems[0].bytes()).public_key()
    pin = b64encode(sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).digest()).decode()
    authority.configure_trust(trusting := ssl.create_default_context())
    with serving(workspace.reopened()) as console:
        site = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
        site = site.replace("443", f"127.0.0.1:{port}").replace("http://127.0.0.1:8000", console.base)
        folders = [f"{it}_temp_path {tmp_path};" for it in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")]
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}\n"
            f"http {{ access_log off; {' '.join(folders)} {site.replace('/etc/ssl', str(tmp_path))} }}"
        )
        command = [shutil.which("nginx") or "/usr/sbin/nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf"]
        with subprocess.Popen(command) as nginx:
            try:
                while not is_listening(port):
                    assert nginx.poll() is None
                    time.sleep(0.05)
                yield SimpleNamespace(base=f"https://{HOST}:{port}", port=port, pin=pin, trusting=trusting)
            finally:
                nginx.terminate()


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def ask(proxy, path, body=None, client="127.0.0.1", **headers):
    with closing(HTTPSConnection("127.0.0.1", proxy.port, source_address=(client, 0), context=proxy.trusting)) as tls:
        headers = {"Host": f"{HOST}:{proxy.port}"} | {name.replace("_", "-"): it for name, it in headers.items()}
        tls.request("POST" if body else "GET", path, body and body.encode(), headers)
        answer = tls.getresponse()
        return SimpleNamespace(status=answer.status, headers=answer.headers, text=answer.read().decode())


def test_a_team_works_through_the_proxy(proxy, chromium):
    options = [f"--host-resolver-rules=MAP {HOST} 127.0.0.1", f"--ignore-certificate-errors-spki-list={proxy.pin}"]
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    with chromium.browser_type.launch(executable_path=program, args=[*options, "--no-proxy-server"]) as browser:
        tab, asked = browser.new_page(locale="en-US"), []
        tab.on("request", lambda request: asked.append(request.url))
        tab.goto(f"{proxy.base}/article?url={PORT}")
        tab.get_by_label("User name").fill("王芳")
        tab.get_by_label("Password").fill(PASSWORD)
        tab.get_by_role("button", name="Log in").click()
        tab.get_by_label("Title").fill("改过的标题")
        tab.get_by_role("button", name="Publish").click()
        tab.get_by_role("link", name="The version before").click()
        tab.get_by_role("button", name="Restore this version").click()
        expect(tab.get_by_role("status")).to_contain_text("The earlier version is restored.")
        expect(tab.get_by_role("heading", name="港口集装箱吞吐量创新高")).to_be_visible()
        (session,) = (it for it in tab.context.cookies() if it["name"].startswith("thresher_session"))
        assert (session["secure"], session["httpOnly"], session["sameSite"]) == (True, True, "Lax")

        tab.get_by_role("link", name="王芳").click()
        tab.get_by_label("What it is for").fill("feed")
        tab.get_by_role("button", name="Make a token").click()
        bearer = f"Bearer {tab.get_by_label('Copy your new token').input_value()}"
        assert tab.goto(f"{proxy.base}/review/").url == f"{proxy.base}/review"
        assert [url for url in asked if not url.startswith(f"{proxy.base}/")] == []

    feed = ask(proxy, "/feed", Authorization=bearer).text
    assert (f'href="{proxy.base}/feed"' in feed, "127.0.0.1" in feed) == (True, False)
    assert ask(proxy, "/api/search").status == 401  # though the proxy calls from loopback
    assert ask(proxy, "/login", Host="other.example").status == 400

    right, wrong = f"name=王芳&password={PASSWORD}", "name=王芳&password=wrong"
    assert [ask(proxy, "/login", right, Origin=it).status for it in ("https://other.example", proxy.base)] == [403, 303]
    guesses = [ask(proxy, "/login", wrong, "127.0.0.2", X_Forwarded_For=f"192.0.2.{at}").status for at in range(11)]
    assert guesses == [401] * 10 + [429]
    assert "Secure" in ask(proxy, "/login", right, "127.0.0.3").headers["Set-Cookie"]
