import re
import stat
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from clinic.ui import launch
from clinic.ui.access import SECRET_FILE, link, read_secret
from tests.ui.driver import App, button, go, laptop, settle, wait_until

APP_FILE = Path(__file__).parents[2] / "app.py"
WEBSOCKETS = ("/_stcore/stream", "/microphone")
REFUSAL = "Open clinic with its link"


@contextmanager
def running(app, **options):
    app.start(**options)
    try:
        yield app
    finally:
        app.kill()
    assert "Traceback" not in app.log.read_text()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One app for the tests that change nothing in it."""
    with running(App(tmp_path_factory.mktemp("server"), "--allow-host", "clinic.test")) as app:
        yield app


def ask(app, path="/", method="GET", **headers):
    with closing(HTTPConnection("127.0.0.1", app.port)) as connection:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        response.text = response.read().decode(errors="replace")
        return response


def status(app, path="/", method="GET", **headers):
    return ask(app, path, method, **headers).status


def printed_links(app):
    ask(app)  # It prints them before it answers anything.
    return re.findall(r"https?://\S+", app.log.read_text())


def token(app):
    return urlsplit(printed_links(app)[0]).query


def cookie(app):
    return ask(app, f"/?{token(app)}").headers["set-cookie"].split(";")[0]


def handshake(app, path, origin=None, **headers):
    """The status with which a WebSocket is accepted or refused."""
    address = f"ws://127.0.0.1:{app.port}{path}"
    try:
        with connect(address, origin=origin or app.url, additional_headers=headers, proxy=None):
            return 101
    except InvalidStatus as refusal:
        return refusal.response.status_code


def listening(app):
    sockets = psutil.Process(app.process.pid).net_connections()
    return {each.laddr.ip for each in sockets if each.status == "LISTEN"}


def permissions(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_nothing_is_served_without_the_secret(server):
    pages = ("/", "/review?id=x", "/audio/x", "/media/x", "/favicon.png", "/_stcore/host-config")
    pages += ("/model/x/model.json",)
    requests = [(path, "GET") for path in pages] + [("/_stcore/upload_file/a/b", "PUT")]
    for request in requests:
        response = ask(server, *request)
        assert response.status == 403
        assert REFUSAL in response.text
        assert "set-cookie" not in response.headers
    assert [handshake(server, path) for path in WEBSOCKETS] == [403, 403]


def test_the_link_is_traded_for_a_cookie_that_opens_everything(server):
    response = ask(server, f"/?{token(server)}")
    assert (response.status, response.headers["location"]) == (303, "/")
    given, *attributes = response.headers["set-cookie"].split("; ")
    assert set(attributes) == {"HttpOnly", "Max-Age=2592000", "Path=/", "SameSite=lax"}
    assert read_secret(server.workspace) not in given
    assert status(server, Cookie=f'other={{"a b"; {given}') == 200
    assert status(server, "/audio/x", Cookie=given) == 404
    assert [handshake(server, path, Cookie=given) for path in WEBSOCKETS] == [101, 101]


def test_a_wrong_secret_is_refused(server):
    name, secret = f"clinic-{server.port}", read_secret(server.workspace)
    for wrong in ("", "0" * 64, secret[:-1], f"{secret}0"):
        assert status(server, f"/?token={wrong}") == 403
        assert status(server, Cookie=f"{name}={wrong}") == 403
        assert status(server, **{"X-Clinic-Secret": wrong}) == 403
    assert status(server, "/?token=%C3%A9%FF") == status(server, Cookie=f"{name}=é") == 403


def test_a_link_leads_to_its_own_page_without_the_secret(server):
    def target(path, **headers):
        return ask(server, path, **headers).headers["location"]

    assert target(f"/review?id=a+b&{token(server)}") == "/review?id=a+b"
    assert target(f"//other.test/?{token(server)}") == "/other.test/"
    assert target("/cohort?token=outdated", Cookie=cookie(server)) == "/cohort"


def test_a_foreign_host_or_origin_is_refused_even_with_the_cookie(server):
    given = cookie(server)
    assert listening(server) == {"127.0.0.1"}
    for path in ("/", "/audio/x", "/media/x", "/_stcore/health", f"/?{token(server)}"):
        assert status(server, path, Host="other.test", Cookie=given) == 403
    # Browsers take a page on another port for the same site, and send its requests the cookie.
    for origin in ("http://other.test", f"http://127.0.0.1:{server.port + 1}"):
        assert status(server, Origin=origin, Cookie=given) == 403
        assert handshake(server, "/microphone", origin, Cookie=given) == 403


def test_a_login_proxy_gets_in_with_the_header_or_the_link(server):
    proxied = {"Host": "clinic.test", "Origin": "https://clinic.test"}
    header = {"X-Clinic-Secret": (server.workspace / SECRET_FILE).read_text().strip()}
    assert status(server, **proxied) == 403
    assert status(server, **proxied, **header) == 200
    assert handshake(server, "/_stcore/stream", **header) == 101

    assert printed_links(server)[1] == f"https://clinic.test/?{token(server)}"
    response = ask(server, f"/?{token(server)}", **proxied)
    given, *attributes = response.headers["set-cookie"].split("; ")
    assert "Secure" in attributes
    assert status(server, **proxied, Cookie=given) == 200


def test_the_secret_and_a_log_that_holds_it_are_their_owners_alone(server):
    assert printed_links(server)[0] == link(server.url, read_secret(server.workspace))
    assert permissions(server.log) == permissions(server.workspace / SECRET_FILE) == 0o600


def test_the_link_is_kept_out_of_a_log_that_cannot_be_made_private(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    log = tmp_path / "log"
    with log.open("w") as file, monkeypatch.context() as patch:
        log.chmod(0o644)
        patch.setattr(sys, "stdout", file)
        patch.setattr("os.fchmod", refuse)
        launch.print_links(["http://127.0.0.1/?token=abc"])
    assert "not shown" in log.read_text()
    assert "abc" not in log.read_text()


@pytest.mark.parametrize("damage", [b"", b"abc", b"\xff" * 64])
def test_a_damaged_secret_is_replaced(tmp_path, damage):
    first = read_secret(tmp_path)
    (tmp_path / SECRET_FILE).write_bytes(damage)
    second = read_secret(tmp_path)
    assert re.fullmatch("[0-9a-f]{64}", second)
    assert first != second == read_secret(tmp_path)


def test_beside_snaps_the_redirect_is_in_plain_view_in_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(launch, "_SNAP_FOLDERS", [tmp_path])
    monkeypatch.setattr("webbrowser.open", lambda _: True)
    with launch.browser_opened("http://127.0.0.1/?token=abc"):
        (path,) = tmp_path.glob("[!.]*")
        assert "token=abc" in path.read_text()
    assert not path.exists()


def test_starting_opens_the_browser_with_no_secret_in_its_command(browser, tmp_path, monkeypatch):
    recorder, arguments = tmp_path / "browser", tmp_path / "arguments"
    recorder.write_text(f'#!/bin/sh\necho "$@" > "{arguments}"\n')
    recorder.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(recorder))
    app = App(tmp_path)
    app.command.remove("--no-browser")
    with running(app), laptop(browser) as context:
        page = context.new_page()
        page.goto(app.url)
        expect(page.get_by_role("heading", name=REFUSAL)).to_be_visible()
        wait_until(page, lambda: arguments.exists() and arguments.read_text())
        address = arguments.read_text().strip()
        redirect = Path(url2pathname(urlsplit(address).path))
        assert read_secret(app.workspace) not in address
        assert permissions(redirect) == 0o600

        page.goto(address, wait_until="commit")
        expect(page.get_by_text("Nothing here yet")).to_be_visible()
        assert page.url == f"{app.url}/"
        assert "clinic-" not in page.evaluate("document.cookie")
        app.process.terminate()
        app.process.wait()
        assert not redirect.exists()


def test_a_download_needs_the_cookie(two_visits, page, app):
    page.goto(f"{app.url}/review")
    expect(page.locator(".word").first).to_be_visible()
    settle(page)
    button(page, "Download").click()
    with page.expect_download() as arrival:
        page.get_by_test_id("stDownloadButton").get_by_role("button").first.click()
    path = urlsplit(arrival.value.url).path
    assert (status(app, path), status(app, path, Cookie=cookie(app))) == (403, 200)


def test_a_tab_outlasts_a_restart_but_not_a_new_secret(page, app):
    page.goto(app.url)
    expect(page.get_by_text("Nothing here yet")).to_be_visible()
    root, connected = page.get_by_test_id("stApp"), ("data-test-connection-state", "CONNECTED")
    app.kill()
    expect(root).not_to_have_attribute(*connected)
    app.start()
    expect(root).to_have_attribute(*connected, timeout=120_000)
    go(page, "Cohort")

    page.goto("about:blank")
    app.kill()
    (app.workspace / SECRET_FILE).unlink()
    page.goto(app.start().url)
    expect(page.get_by_role("heading", name=REFUSAL)).to_be_visible()


@pytest.mark.parametrize("same_workspace", [True, False])
def test_two_apps_run_side_by_side_in_one_browser(browser, server, tmp_path, same_workspace):
    second = App(tmp_path)
    if same_workspace:
        second.workspace = server.workspace
    with running(second), laptop(browser) as context:
        assert (token(second) == token(server)) == same_workspace
        context.request.get(printed_links(server)[0])
        assert context.request.get(second.url).status == 403
        context.request.get(printed_links(second)[0])
        assert [context.request.get(app.url).status for app in (server, second)] == [200, 200]


def test_streamlit_run_is_as_private_from_any_folder(browser, tmp_path):
    app = App(tmp_path)
    app.command = [sys.executable, "-m", "streamlit", "run", APP_FILE, f"--server.port={app.port}"]
    with running(app, cwd=tmp_path), laptop(browser) as context:
        page, addresses = context.new_page(), []
        page.on("request", lambda request: addresses.append(request.url))
        (printed,) = printed_links(app)
        page.goto(printed)
        expect(page.get_by_text("Nothing here yet")).to_be_visible()
        assert all(address.startswith(app.url) for address in addresses)
        assert (listening(app), status(app)) == ({"127.0.0.1"}, 403)
        assert status(app, Host="other.test", Cookie=cookie(app)) == 403
