import re
import zipfile

from playwright.sync_api import expect

import clinic
from clinic.workspace.importing import import_analysis
from tests.builders import TURNS, read_csv, word_table
from tests.ui.driver import ANALYSIS_MS, button, click_twice, download, go, next_run, settle

TALK = [*TURNS, ("Patient", "Then Margaret drove me to Leeds, and to the old forge.")]


def test_names_are_reviewed_and_the_share_follows(workspace, page, app, tmp_path):
    analysis = clinic.analyze(
        word_table(tmp_path / "thrumble.csv", TALK), visit={"patient": "MT44"}
    )
    key = import_analysis(workspace, analysis).id
    page.goto(f"{app.url}/review")
    page.get_by_role("tab", name="Names").click()
    button(page, "Find the names").click()
    panel = page.locator(".st-key-names")
    expect(panel).to_contain_text("Margaret → Person1", timeout=ANALYSIS_MS)
    settle(page)

    def add(text):
        panel.get_by_label("Words that were missed").fill(text)
        with next_run(page):
            button(panel, "Add").click()

    add("new forge")
    expect(page.get_by_text("Those words are not in this visit")).to_be_visible()
    add("Old Forge")
    expect(panel).to_contain_text("old forge → Person2")
    click_twice(page, button(panel, "Keep").first)
    expect(panel).to_contain_text("You chose to keep this")
    assert workspace.history.latest(key).version.name_verdicts.keys() == {"old forge", "margaret"}
    page.get_by_role("button", name=re.compile("^Undo")).click()
    expect(panel).to_contain_text("Margaret → Person1")
    settle(page)
    button(panel, "Keep").nth(1).click()
    expect(button(panel, "Replace")).to_be_visible()
    panel.get_by_text("Read the words as they would be shared").click()
    expect(panel.locator("mark")).to_have_text(["Person1", "Person2", "Person2."])

    go(page, "Share")
    page.get_by_label("More names to replace").fill("drove")
    with next_run(page):
        page.get_by_label("More names to replace").blur()
    click_twice(page, button(page, "Prepare the shared results"))
    # The work goes on while the user is elsewhere, and the form is as they left it.
    go(page, "Cohort")
    go(page, "Share")
    expect(page.get_by_label("More names to replace")).to_have_value("drove")
    label = "Download the shared results (ZIP)"
    expect(button(page, label)).to_be_visible(timeout=ANALYSIS_MS)
    with zipfile.ZipFile(download(page, label)) as archive:
        content = b"".join(map(archive.read, archive.namelist())).lower()
        archive.extractall(tmp_path / "received")
    assert not re.search(rb"margaret|thrumble|mt44|old forge", content)
    (copy,) = clinic.load(tmp_path / "received" / "shared").values()
    said = " ".join(word.text for word in copy.transcript.words)
    assert said.endswith("Then Person1 Person2 me to Leeds, and to the Person3 Person3.")
    page.get_by_text("The key", exact=True).click()
    expect(button(page, "Download the key (CSV)")).to_be_visible()
    rows = read_csv(download(page, "Download the key (CSV)"))
    assert ("thrumble", copy.recording) in [(row["original"], row["pseudonym"]) for row in rows]

    # An archive that was made with other choices is no longer offered.
    page.get_by_text("Include the sound").click()
    expect(page.get_by_text("a voice still identifies")).to_be_visible()
    expect(button(page, label)).to_have_count(0)
    expect(page.get_by_text("so prepare it again")).to_be_visible()
