"""A whole study is shared: nothing planted in it gets out, and its figures stay as they were."""

import io
import json
import re
import shutil
import zipfile
from dataclasses import fields, is_dataclass, replace
from datetime import date
from enum import Enum

import msgspec
import pytest

import clinic
from clinic.cli import main
from clinic.cli.export import FORMATS
from clinic.core.errors import InputError
from clinic.core.facts import Fact, Standing
from clinic.core.screens import Prediction
from clinic.core.sharing import Identifier
from clinic.core.statements import Topic
from clinic.exports.tables import TABLES
from clinic.pipeline.assessment import with_prediction
from clinic.pipeline.corrections.editor import Editor
from clinic.results import analysis_json
from clinic.sharing.run import Choices, Source, share_visits
from clinic.workspace.importing import import_analysis, results_in
from tests.builders import CASES, read_csv, typed, word_table, write, write_csv

pytestmark = pytest.mark.slow

DOCTOR, PATIENT = "Dr Quillfeather", "Marguerite Thrumble"
TURNS = [
    (DOCTOR, "Good morning, Mrs Thrumble. Can you spell your name, and give your date of birth?"),
    (PATIENT, "Thrum- Thrumble, T H R U M B L E. I was born on the ninth of February, 1931."),
    (DOCTOR, "And where do you live? What is your phone number?"),
    (PATIENT, "At 47 Larkspur Road in Ottershaw. It's 07700 900461. I'm ninety-four years old."),
    (DOCTOR, "Who looks after you?"),
    (PATIENT, "Um, my, my son, what's his name, Barnaby, uh, Osric. He works for Glaxo."),
    (PATIENT, "I told zebulon about it. The secret is buried under the rhubarb."),
    (DOCTOR, "Now name as many animals as you can in one minute. Go."),
    (PATIENT, "Dog, cat, Dalmatian, um, cow, Wendeline, dog, sheep, horse, camel."),
    (DOCTOR, "Thank you. I will tell you a story, and you tell it back."),
    (PATIENT, "Ignatia lost her purse."),
    (DOCTOR, "How was the holiday?"),
    (PATIENT, "It was, it was lovely, I don't know, we went to the, the sea."),
]
BATTERY = """version = 1
name = "Pemberton's battery"
[[tests]]
kind = "category"
cue = "animals"
name = "Fothergill fluency"
[[tests]]
kind = "story"
cue = "immediate"
name = "The Ravensworth story"
items = ["Ignatia", "Blenkinsop", "purse"]
"""
SHEET = [
    "recording patient visit age sex education examiner site group mmse nhs_number dob carer "
    "tobermory_score scan".split(),
    "thrumble_m,MT4471,2025-02-27,94,female,11,Dr Quillfeather,Harrogate,AD,21,9434765919,"
    "1931-02-09,Hope,3,2025-03-10".split(","),
    "aardwolf,MT4471,2024-01-31,93,female,11,Dr Quillfeather,Harrogate,AD,24,9434765919,"
    "1931-02-09,Hope,4,".split(","),
    "zylberstein,AZ1902,2025-02-27,70,male,12,Nurse Okonkwo,Bath,control,29,4010232137,"
    "1954-11-30,Prudence,5,".split(","),
]
PLANTED = """
quillfeather marguerite thrum larkspur ottershaw 07700 900461 ninety-four 1931-02 barnaby
osric glaxo zebulon rhubarb wendeline ignatia blenkinsop pemberton fothergill ravensworth mt4471
az1902 aardwolf zylberstein okonkwo harrogate 9434765919 4010232137 1954-11 tobermory prudence
2025-02-27 2024-01-31 2025-03-10 27-feb-2025 wintergreen hesketh ermintrude cuthbert
""".split()


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Three visits of two patients. The first has been corrected in every way that holds text."""
    root = tmp_path_factory.mktemp("share")
    study = root / "wintergreen"
    word_table(study / "hesketh" / "thrumble_m.csv", TURNS)
    write(study / "aardwolf.txt", typed(TURNS[4:6] + TURNS[11:]))
    write(study / "zylberstein.txt", typed())
    tasks = [
        ("recording", "task", "start", "end"),
        ("thrumble_m", "animals", "turn 7", "turn 8"),
        ("thrumble_m", "The Ravensworth story", "turn 9", "turn 10"),
        ("thrumble_m", "chat with ermintrude", "turn 11", "turn 12"),
    ]
    arguments = {
        "--visits": write_csv(root / "visits.csv", SHEET),
        "--tasks": write_csv(root / "tasks.csv", tasks),
        "--battery": write(root / "battery.toml", BATTERY),
        "--out": root / "results",
    }
    assert main(["analyze", str(study), *(str(x) for pair in arguments.items() for x in pair)]) == 0
    path = root / "results" / "thrumble_m.json"
    analysis = analysis_json.read_analysis(path)
    analysis = Editor(analysis).rewrite([position(analysis, "zebulon")], "him")
    secret = range(position(analysis, "secret") - 1, position(analysis, "rhubarb.") + 1)
    analysis = Editor(analysis).leave_out(secret, out=True)
    analysis = Editor(analysis).rename(PATIENT, "Mrs T")
    comment = "Came with Cuthbert (tel. 07700 900461).\nMarguerite was seen on 27/02/2025."
    path.write_bytes(analysis_json.dumps(Editor(analysis).comment(comment)))
    return root / "results"


@pytest.fixture(scope="module")
def shared(results):
    return clinic.share(results, results.with_name("out"), formats=FORMATS)


def position(analysis, text):
    return [word.text for word in analysis.transcript.words].index(text)


def contents(folder):
    """Every file's name and text in lower case, and those of the files within zipped ones."""
    for path in (path for path in folder.rglob("*") if path.is_file()):
        if path.name == "plotly.min.js":  # Plotly's own, which names the months.
            continue
        name, data = str(path.relative_to(folder)), path.read_bytes()
        yield name, name.lower()
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                data = b"".join(map(archive.read, archive.namelist()))
        yield name, data.replace(b"\0", b"").decode(errors="replace").lower()


def leaks(folder, planted):
    return {(name, each) for name, text in contents(folder) for each in planted if each in text}


def test_nothing_planted_is_in_any_byte(results, shared):
    assert {each for _, each in leaks(results.parent, PLANTED)} >= set(PLANTED) - {"27-feb-2025"}
    checksums = [
        file.checksum[:8] for a in clinic.load(results).values() for file in a.provenance.inputs
    ]
    assert not leaks(
        shared.out, [*PLANTED, *checksums, "t h r u m", "ninth of", str(results.parent).lower()]
    )
    endings = {path.suffix for path in shared.out.iterdir()}
    assert endings >= {".docx", ".xlsx", ".eaf", ".TextGrid", ".cha", ".vtt", ".html", ".json"}


def test_the_words_keep_their_shape(shared):
    analysis = clinic.load(shared.out)[shared.recordings["thrumble_m"]]
    said = " ".join(word.text for word in analysis.transcript.words)
    assert "Good morning, Mrs Person1. Can you spell" in said
    assert "Person1- Person1, " in said
    assert (
        "I told him about it. withheld withheld withheld withheld withheld withheld withheld."
        in said
    )
    assert "Dog, cat, Dalmatian, um, cow, " in said
    assert said.endswith(TURNS[-1][1])
    assert set(analysis.roles) == {"Clinician", "Patient"}
    assert re.fullmatch(
        r"Came with \w+\d \(tel\. Number\d\.? Number\d\.\nPerson\d was seen on Date\d\.",
        analysis.version.comment,
    )


def figures(table, analysis, has_words):
    """A table's rows without the cells that sharing is meant to change."""
    changed = {"recording", "speaker", "patient", "visit", "age", "examiner", "path", "word"}
    changed |= {"task", "tasks", "name", "answer", "counts_as", "text"}
    if table.name == "turns" and not has_words:
        changed.add("filled_pauses")
    own = [column for column in table.columns if column not in changed]
    rows = enumerate(table.rows(analysis))
    return {(table.name, n, column, row.get(column)) for n, row in rows for column in own}


def assert_same_figures(originals, copies):
    for original, copy in zip(originals, copies, strict=True):
        assert copy.transcript.tags == original.transcript.tags
        has_words = copy.version.shared.has_words
        differences = (
            figures(table, copy, has_words) ^ figures(table, original, has_words)
            for table in TABLES
        )
        assert not (different := sorted(set().union(*differences), key=str)), str(different[:8])


def test_every_table_has_the_same_figures_in_the_same_order(results, shared):
    assert_same_figures(clinic.load(results).values(), clinic.load(shared.out).values())
    for name in ("features", "changes"):
        before, after = (read_csv(folder / f"{name}.csv") for folder in (results, shared.out))
        assert [shared.recordings[row["recording"]] for row in before] == [
            row["recording"] for row in after
        ]
        assert before


def test_details_are_coded_shifted_or_gone(shared):
    copies = clinic.load(shared.out)
    later, earlier, other = (copies[shared.recordings[row[0]]].visit for row in SHEET[1:])
    assert later.patient == earlier.patient != other.patient
    days = [
        date.fromisoformat(each) for each in (earlier.date, later.date, dict(later.columns)["scan"])
    ]
    assert [(day - days[0]).days for day in days] == [0, 393, 404]
    assert (later.age, earlier.age, other.age, later.examiner) == (90, 90, 70, "")
    columns = [dict(visit.columns) for visit in (later, earlier, other)]
    assert [(each["group"], each["mmse"]) for each in columns] == [
        ("AD", "21"),
        ("AD", "24"),
        ("control", "29"),
    ]
    assert columns[0]["site"] == columns[1]["site"] != columns[2]["site"] != "Bath"
    assert columns[0]["carer"] != "Hope"
    assert shared.coded_columns == ["carer", "dob", "nhs_number", "site", "tobermory_score"]


def test_a_second_share_has_the_same_pseudonyms_and_drops_what_is_stale(results, shared, run):
    out = shutil.copytree(shared.out, results.with_name("again"))
    names = write(results.with_name("names.txt"), "Sea\n")
    options = "--keep-column", "Site", "--code-examiners", "--names", names
    printed = run("share", results, "--out", out, *options).out
    assert "3 visits written" in printed
    assert not list(out.glob("*.docx"))
    first, second = (read_csv(folder / "features.csv") for folder in (shared.out, out))
    for column in ("recording", "patient", "visit"):
        assert [row[column] for row in first] == [row[column] for row in second]
    visits = [analysis.visit for analysis in clinic.load(out).values()]
    assert [dict(visit.columns)["site"] for visit in visits] == ["Harrogate", "Harrogate", "Bath"]
    assert visits[0].examiner == visits[1].examiner != visits[2].examiner
    assert "sea." not in [row["word"] for row in read_csv(out / "words.csv")]
    rows = {row["original"]: row["pseudonym"] for row in read_csv(shared.key)}
    assert rows["thrumble_m"] == shared.recordings["thrumble_m"]
    assert not shared.key.is_relative_to(out)


def test_it_refuses_a_folder_that_would_carry_more(results, shared, tmp_path):
    def refusal(out, **options):
        with pytest.raises(InputError) as error:
            clinic.share(results, out, **options)
        return str(error.value)

    assert "the results themselves" in refusal(results)
    assert "the results themselves" in refusal(results.parent)
    assert "key must not lie" in refusal(tmp_path, key=tmp_path / "key")
    assert "no column height" in refusal(tmp_path, keep_columns=["height"])
    assert "no format pdf" in refusal(tmp_path, formats=["pdf"])
    notes = write(tmp_path / "notes.txt", "Mine.")
    assert "holds other files" in refusal(tmp_path)
    used = shutil.copytree(shared.out, tmp_path / "used")
    shutil.copy(notes, used)
    assert "notes.txt: was added" in refusal(used)
    assert (used / "features.csv").exists()


def test_a_shared_copy_can_be_exported_and_imported_but_not_corrected(
    shared, workspace, run, tmp_path
):
    run("export", shared.out, "--format", "chat", "--out", tmp_path / "chat")
    assert len(list((tmp_path / "chat").glob("*.cha"))) == 3
    for path, record, part in [*results_in(shared.out)] * 2:
        import_analysis(workspace, analysis_json.read_analysis(path), record, part)
    assert len(workspace.recordings()) == 3
    with pytest.raises(InputError, match="shared copy can't be corrected"):
        Editor(workspace.history.latest(workspace.recordings()[0].id)).reject([0])


def share_one(analysis, folder, **choices):
    source = Source("one", lambda: analysis, lambda: None)
    report = share_visits(
        [source], folder / "out", folder / "key", Choices(**choices), lambda *_: None
    )
    (copy,) = clinic.load(report.out).values()
    return report, copy


FRENCH = [
    ("Docteur Quillfeather", "Bonjour madame, comment allez-vous depuis la dernière fois?"),
    (
        "Patiente",
        "Euh, je, je dors mal, et Barnaby est ve- venu avec la, la voiture de Marguerite.",
    ),
]


def test_a_language_without_a_recogniser_shares_figures_and_no_words(tmp_path):
    analysis = clinic.analyze(word_table(tmp_path / "v.csv", FRENCH), language="fr")
    analysis = analysis.with_comment("Vue avec Cuthbert.")
    report, copy = share_one(analysis, tmp_path, formats=FORMATS[:6], sound=True)
    assert_same_figures([analysis], [copy])
    assert not leaks(report.out, [*PLANTED, "bonjour", "voiture", "vue avec"])
    assert "French has no name recogniser" in str(report)
    assert "no sound for 1 visit" in str(report)


def test_no_word_is_shared_while_the_language_is_in_question(results, tmp_path):
    analysis = clinic.load(results)["thrumble_m"]
    version = analysis.version.with_fact(Fact(Topic.LANGUAGE, Standing.OPEN))
    analysis = replace(analysis, version=version)
    report, copy = share_one(analysis, tmp_path, formats=["xlsx", "elan"])
    assert_same_figures([analysis], [copy])
    assert not leaks(report.out, [*PLANTED, "holiday", "lovely", "camel", "came with"])
    assert "not sure which language" in str(report)


def test_a_transcribers_marks_and_their_agreement_stay(tmp_path):
    analysis = clinic.analyze(
        CASES.parent / "stored/release_0_2_0/study/marked.cha", count_marks=True
    )
    analysis = Editor(analysis).reject(analysis.transcript.repairs[0].reparandum)
    assert_same_figures([analysis], [share_one(analysis, tmp_path)[1]])


def test_what_a_transcriber_wrote_in_a_chat_code_stays_behind(tmp_path):
    text = (CASES / "visit_marked.cha").read_text("utf-8")
    text = text.replace("stool", "stool [: Thrumble] [= Barnaby] &=Osric")
    analysis = clinic.analyze(write(tmp_path / "visit.cha", text))
    assert "Barnaby" in str(analysis_json.dumps(analysis))
    report, _ = share_one(analysis, tmp_path, formats=FORMATS)
    assert not leaks(report.out, ["thrumble", "barnaby", "osric"])


def test_results_of_an_earlier_release_can_be_shared(tmp_path):
    released = CASES.parent / "stored/release_0_2_0/tests.corrected.json"
    report = clinic.share(released, tmp_path / "out", key=tmp_path / "key")
    ((original,), (copy,)) = (clinic.load(path).values() for path in (released, report.out))
    assert [s.correct for s in copy.scores] == [s.correct for s in original.scores] != []
    assert [s.measures for s in copy.speakers] == [s.measures for s in original.speakers]


def test_a_user_adds_a_name_and_takes_one_away(results, tmp_path):
    before = clinic.load(results)["thrumble_m"]
    analysis = Editor(before).mark_name("the sea", Identifier.PLACE)
    analysis = analysis_json.loads(analysis_json.dumps(Editor(analysis).mark_name("glaxo", None)))
    said = " ".join(word.text for word in share_one(analysis, tmp_path)[1].transcript.words)
    assert "works for Glaxo." in said
    assert re.search(r"we went to the, (Place\d) \1\.$", said)
    assert analysis.corrections == before.corrections


NAME = "Xanthippe"
# These say how the rest is to be read, or are tried by the tests above.
STRUCTURAL = {
    "speech",
    "roles",
    "first",
    "unedited",
    "edits",
    "language",
    "counted_from",
    "screened",
}


def planted(value):
    """Add the name to every text within a value, whatever fields its types may have gained."""
    if isinstance(value, Enum):
        return value
    if isinstance(value, str):
        return f"{value} {NAME}".strip()
    if type(value) in (tuple, list):
        return type(value)(map(planted, value))
    if isinstance(value, dict):
        return {key: planted(each) for key, each in value.items()}
    if is_dataclass(value):
        names, change = [each.name for each in fields(value) if each.init], replace
    elif isinstance(value, msgspec.Struct):
        names, change = value.__struct_fields__, msgspec.structs.replace
    else:
        return value
    own = {name: planted(getattr(value, name)) for name in names if name not in STRUCTURAL}
    return change(value, **own)


def test_a_name_in_every_text_of_an_analysis_stays_behind(results, tmp_path):
    original = with_prediction(
        clinic.load(results)["thrumble_m"], Prediction("model", "AD", 0.7, estimate=21)
    )
    analysis = planted(
        replace(
            original,
            provenance=replace(
                original.provenance, statements=type(original.provenance.statements)()
            ),
        )
    )
    speakers = zip(analysis.speakers, original.speakers, strict=True)
    analysis = replace(
        analysis,
        speakers=tuple(replace(each, name=own.name) for each, own in speakers),
        # Nothing else then tells the share that this is a name.
        recording="visit",
    )
    assert json.dumps(msgspec.to_builtins(analysis.scores)).count(NAME) > 20
    report, _ = share_one(analysis, tmp_path, formats=FORMATS)
    assert not leaks(report.out, [NAME.lower()])
