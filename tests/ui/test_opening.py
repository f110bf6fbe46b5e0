"""Starting the app opens a real browser on it, with no link to copy."""

import shlex
from contextlib import closing

from playwright.sync_api import expect

from tests.ui.driver import CHROMIUM, ForkedApp, wait_until


def test_the_browser_that_the_app_starts_arrives_at_its_first_page(browser, tmp_path, monkeypatch):
    profile, program = tmp_path / "profile", tmp_path / "browser"
    flags = ["--headless", "--no-sandbox", "--disable-background-networking"]
    flags += ["--disable-component-update", "--remote-debugging-port=0"]
    command = shlex.join([CHROMIUM, *flags, f"--user-data-dir={profile}"])
    program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    program.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(program))
    app, port_file = ForkedApp(tmp_path), profile / "DevToolsActivePort"
    app.command.remove("--no-browser")
    with closing(browser.new_page()) as waiting:
        app.start()
        try:
            wait_until(waiting, lambda: port_file.exists() and "\n" in port_file.read_text())
            port = port_file.read_text().split()[0]
            opened = browser.browser_type.connect_over_cdp(f"http://127.0.0.1:{port}")
            try:
                wait_until(waiting, lambda: opened.contexts[0].pages)
                (page,) = opened.contexts[0].pages
                expect(page.get_by_role("heading", name="Add a visit")).to_be_attached()
                assert page.url == f"{app.url}/"
            finally:
                opened.new_browser_cdp_session().send("Browser.close")
        finally:
            app.kill()
