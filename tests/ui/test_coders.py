"""The Cohort page with a sheet's own columns, and with two coders."""

from playwright.sync_api import expect

import clinic
from clinic.core.administrations import Mark
from clinic.exports.formats import EXPORTS
from clinic.pipeline.corrections.editor import Editor
from clinic.workspace.importing import import_analysis
from tests.builders import TURNS, read_csv, word_table, write_csv
from tests.ui.driver import button, choose, click_twice, download

ANIMALS = [
    ("Doctor", "Now name as many animals as you can in one minute."),
    ("Patient", "Dog. Cat. Horse. Cow. Pig."),
]
UM, FIRST_I, SLEEP, PIG = 8, 9, 12, 56


def test_sites_are_plotted_and_two_coders_are_settled(workspace, page, app, tmp_path):
    analyses, keys = [], []
    for n, site in enumerate(("York", "Hull"), 1):
        table = word_table(tmp_path / f"v{n}.csv", TURNS * n + ANIMALS)
        columns = {"site": site, "group": "AD", "mmse": 20 + n}
        analyses.append(clinic.analyze(table, visit={"columns": columns}))
        keys.append(import_analysis(workspace, analyses[-1]).id)

    page.goto(f"{app.url}/cohort")
    choose(page, "Group by", "Site")
    expect(page.locator(".xtick")).to_have_text(["Hull", "York"])
    choose(page, "Plot against", "MMSE")
    expect(page.locator(".scatterlayer .point")).to_have_count(2)
    expect(page.get_by_role("cell", name="York")).to_be_visible()
    rows = read_csv(download(page, "Main measures (CSV)"))
    assert [(row["site"], row["label"], row["mmse"]) for row in rows] == [
        ("York", "AD", "21"),
        ("Hull", "AD", "22"),
    ]

    def hand_in(path, action):
        page.locator("input[type=file]").set_input_files(path)
        button(page, action).click()

    page.get_by_role("tab", name="Coders").click()
    words = tmp_path / "ann.csv"
    words.write_bytes(EXPORTS["words"].write(analyses[0]))
    rows = read_csv(words)
    rows[UM]["edit_term"], rows[SLEEP]["word"] = "0", "eat"
    hand_in(write_csv(words, [rows[0], *(row.values() for row in rows)]), "Apply as corrections")
    expect(page.get_by_text("2 corrections made in 1 recording.")).to_be_visible()

    ben = Editor(Editor(analyses[0]).reject([FIRST_I])).mark_answer(PIG, Mark.INTRUSION)
    (tmp_path / "ben.json").write_bytes(EXPORTS["json"].write(ben))
    hand_in(tmp_path / "ben.json", "Keep as a second coding")
    expect(page.get_by_text("4 disagreements to settle.")).to_be_visible()
    button(page, "Measure the agreement in 1 recording").click()
    expect(page.get_by_role("heading", name="Test scores")).to_be_visible()

    click_twice(page, button(page, "Keep A").first)
    expect(page.get_by_text("3 disagreements to settle. A was kept in 1.")).to_be_visible()
    for left in ("2 disagreements to settle.", "1 disagreement to settle.", "All settled."):
        button(page, "Use B").first.press("Enter")
        expect(page.get_by_text(left)).to_be_visible()
    settled = workspace.history.latest(keys[0])
    assert settled.transcript.words[SLEEP].text == "eat"
    assert settled.transcript.tags[UM].edit_term
    assert FIRST_I not in settled.transcript.reparandum_words
    assert settled.scores[0].correct == 4
    button(page, "Open them again").click()
    expect(page.get_by_text("1 disagreement to settle.")).to_be_visible()
