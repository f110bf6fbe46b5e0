import sys
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.ui.driver import App, laptop

APP_FILE = Path(__file__).parents[2] / "app.py"


def status(app, path="/", **headers):
    connection = HTTPConnection("127.0.0.1", app.port)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


def listening(app):
    sockets = psutil.Process(app.process.pid).net_connections()
    return {each.laddr.ip for each in sockets if each.status == "LISTEN"}


def test_a_foreign_host_or_origin_is_refused(app):
    assert listening(app) == {"127.0.0.1"}
    assert status(app) == 200
    for path in ("/", "/audio/x", "/media/x", "/_stcore/health"):
        assert status(app, path, Host="other.test") == 403
    assert status(app, Origin="http://other.test") == 403
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://127.0.0.1:{app.port}/microphone", origin="http://other.test", proxy=None)


def test_a_login_proxys_name_can_be_allowed(tmp_path):
    app = App(tmp_path, "--allow-host", "clinic.test").start()
    try:
        assert status(app, Host="clinic.test", Origin="https://clinic.test") == 200
        assert status(app, Host="other.test") == 403
    finally:
        app.kill()


def test_streamlit_run_is_as_private_from_any_folder(browser, tmp_path):
    app = App(tmp_path)
    app.command = [sys.executable, "-m", "streamlit", "run", APP_FILE, f"--server.port={app.port}"]
    app.start(cwd=tmp_path)
    try:
        page, addresses = laptop(browser).new_page(), []
        page.on("request", lambda request: addresses.append(request.url))
        page.goto(app.url)
        expect(page.get_by_text("Nothing here yet")).to_be_visible()
        assert all(address.startswith(app.url) for address in addresses)
        assert (listening(app), status(app, Host="other.test")) == ({"127.0.0.1"}, 403)
    finally:
        app.kill()
