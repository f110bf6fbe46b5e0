import pytest
from filelock import FileLock

import clinic
from clinic.ui.access import link, read_secret
from clinic.workspace.importing import import_analysis
from clinic.workspace.worker import work
from tests.builders import CONSULTATION, TURNS, recorded, word_table
from tests.ui.driver import ForkedApp, laptop, open_result


@pytest.fixture
def app(tmp_path):
    running = ForkedApp(tmp_path).start()
    yield running
    running.kill()
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def page(browser, app):
    """A page in a browser that has used the app's link.

    Every test that uses it also shows that the page asks no other host for anything.
    """
    context, addresses, errors = laptop(browser, permissions=["microphone"]), [], []
    assert context.request.get(link(app.url, read_secret(app.workspace))).ok
    context.on("request", lambda request: addresses.append(request.url))
    context.on("weberror", lambda error: errors.append(error.error))
    yield context.new_page()
    context.close()
    assert addresses
    assert not [url for url in addresses if not url.removeprefix("blob:").startswith(app.url)]
    assert not errors


@pytest.fixture
def held_queue(workspace):
    """Jobs wait, as they do behind a long recording, until this lock is released."""
    with FileLock(workspace.folder / "worker.lock") as lock:
        yield lock


@pytest.fixture
def stored_sample(workspace, sample):
    """Its job runs here, before the app starts, since a worker would take seconds to load."""
    import_analysis(workspace, sample, [recorded(CONSULTATION)])
    work(workspace)


@pytest.fixture
def two_visits(workspace, tmp_path):
    """The ids of two analysed transcripts, called first and second."""
    analyses = (
        clinic.analyze(word_table(tmp_path / f"{name}.csv", turns))
        for name, turns in (("first", TURNS), ("second", TURNS[:2]))
    )
    return [import_analysis(workspace, analysis).id for analysis in analyses]


@pytest.fixture
def review(stored_sample, page, app):
    """The Review page, on the sample and its audio."""
    page.goto(app.url)
    open_result(page)
    return page
