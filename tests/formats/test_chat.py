import pytest

from clinic.core.errors import InputError
from clinic.core.transcript import Role
from clinic.core.visit import Visit
from clinic.formats.dispatch import read_drafts
from tests.builders import CASES, write
from tests.exports.analyses import counts, omissions, read

HEADERS = "@Begin\n@Languages:\teng, spa\n@Participants:\tPAR Participant, INV Investigator\n"


@pytest.fixture
def chat(tmp_path):
    """A file whose body starts at line 4. • stands for a bullet's control character."""

    def file(body, headers=HEADERS):
        return write(tmp_path / "a.cha", f"{headers}{body}\n@End\n".replace("•", "\x15"))

    return file


def case(name):
    return read(CASES / "transcripts" / name)


def texts(analysis, positions=None):
    words = analysis.transcript.words
    return " ".join(words[i].text for i in (sorted(positions) if positions else range(len(words))))


def test_gems_exclusions_and_the_patients_details():
    analysis = read(CASES / "visits" / "gems.cha")
    assert [task.name for task in analysis.tasks] == ["History", "Cookie", "Animals"]
    assert texts(analysis, analysis.left_out) == "can I have some water please? is that enough?"
    assert analysis.visit == Visit(age=81, sex="female", education=19)
    assert counts(analysis) == {"INV": 15, "PAR": 33, "DAU": 3}
    assert omissions(CASES / "visits" / "gems.cha") == [
        "lines marked [+ exc] (line 11, line 19)",
        "unintelligible speech (xxx) (line 18)",
    ]


def test_the_innermost_gem_is_the_task(chat):
    body = "@Bg:\ttests\n*PAR:\ta .\n@Bg:\tanimals\n*PAR:\tb .\n@Eg:\tAnimals\n*PAR:\tc .\n@Eg"
    names = read(chat(f"{body}\n*PAR:\td .")).version.task_names
    assert names == {0: "tests", 1: "animals", 2: "tests"}


def test_ordinary_headers_tiers_and_events_are_no_omissions(chat):
    assert omissions(chat("@Comment:\ta\n*PAR:\t&=coughs yes (.) . [+ es]\n%mor:\tco|yes .")) == []


def test_xxx_is_speech_and_no_pause(chat):
    measures = case("xxx_pause.cha").patient.measures
    assert (measures["words"], measures["long_pauses"], measures["speaking_seconds"]) == (3, 0, 4)
    body = (
        "*INV:\twell . •0_1000•\n%wor:\twell •0_1000• .\n"
        "*PAR:\txxx yes www . •2000_9000•\n%wor:\tyes •5000_6000• .\n"
        "*INV:\tgood . •9000_9500•\n%wor:\tgood •9000_9500• ."
    )
    analysis = read(chat(body))
    assert counts(analysis, "gap_mean_seconds") == {"INV": None, "PAR": 1}
    assert counts(analysis, "speaking_seconds")["PAR"] == 7


def test_a_retrace_of_xxx_takes_back_no_word():
    assert case("xxx_retrace.cha").transcript.repairs == ()


def test_fragments_that_the_aligner_passed_over_cost_no_timing():
    measures = case("fragments_wor.cha").patient.measures
    assert (measures["fragments"], measures["long_pauses"], measures["speaking_seconds"]) == (
        2,
        0,
        4,
    )


def test_a_fragment_takes_no_words_time_and_keeps_its_place(chat):
    body = (
        "*INV:\tgo on . •0_3000•\n%wor:\tgo •0_500• on •2500_3000• .\n"
        "*PAR:\t&+a a_lot . •1000_2000•\n%wor:\ta_lot •1500_2000• ."
    )
    words = read(chat(body)).transcript.words
    assert [(word.text, word.start) for word in words[1:4]] == [
        ("a-", None),
        ("a", 1.5),
        ("lot.", 1.5),
    ]


def test_interjections_are_neither_fillers_nor_fragments(chat):
    assert counts(case("interposed.cha"), "filled_pauses") == {"PAR": 0, "INV": 0}
    assert counts(case("interposed.cha")) == {"PAR": 3, "INV": 2}
    assert counts(case("legacy.cha"), "fragments") == {"PAR": 0}
    old = read(chat("*PAR:\t&uh &w &mm_hm uh_oh T_V &sh she ."))
    assert texts(old) == "uh w- mm-hm uh-oh T-V sh- she."


def test_other_languages(chat):
    assert read_drafts(CASES / "transcripts" / "spanish.cha")[""].language.code == "es"
    path = chat("*PAR:\t[- spa] no sé .\n*PAR:\tmy abuela@s came .\n*PAR:\tclaro@s .")
    assert counts(read(path)) == {"PAR": 3}
    assert omissions(path) == ["lines in another language (line 4, line 6)"]


def test_words_can_be_excluded_within_a_line(chat):
    analysis = read(chat("*PAR:\tthe boy <oh my phone> [e] falls ."))
    assert texts(analysis, analysis.left_out) == "oh my phone"


@pytest.mark.parametrize(
    ("line", "kinds"),
    [
        ("the [//] the big dog .", ["substitution"]),
        ("<no no> [/] no .", ["repeat", "repeat"]),
        ("the [/] &*INV:mhm the dog .", ["repeat"]),
        ("<the xxx> [/] the dog .", ["repeat"]),
        ("<it was> [/-] we left .", ["delete"]),
    ],
)
def test_a_retrace_has_the_kind_of_its_code(chat, line, kinds):
    assert [each.kind for each in read(chat(f"*PAR:\t{line}")).transcript.repairs] == kinds


def test_an_interrupted_utterance_that_is_completed_is_one(chat):
    analysis = read(chat("*PAR:\t&-um I went +/.\n*INV:\tmhm .\n*PAR:\t+, home ."))
    assert counts(analysis, "utterances") == {"PAR": 1, "INV": 1}


def test_two_participants_state_no_patient_and_no_age(chat):
    headers = (
        "@Begin\n@Participants:\tA Participant, B Participant, C Investigator\n"
        "@ID:\teng|x|A|70;|male|||Participant|||\n"
    )
    analysis = read(chat("*A:\ta .\n*B:\tb .\n*C:\tc .", headers))
    assert (analysis.patient, analysis.roles["C"], analysis.visit) == (
        None,
        Role.CLINICIAN,
        Visit(),
    )


@pytest.mark.parametrize(
    ("header", "visit", "omitted"),
    [
        ("@ID:\teng|Pitt|PAR|67;06.12|male|||Participant|18||", Visit(age=67.5, sex="male"), 0),
        ("@ID:\teng|x|PAR|old|female|||Participant|college||", Visit(sex="female"), 2),
        ("@Date:\t03-FEB-1998", Visit(date="1998-02-03"), 0),
    ],
)
def test_the_visit(chat, header, visit, omitted):
    path = chat(f"{header}\n*par:\tyes .")
    assert (read(path).visit, len(omissions(path))) == (visit, omitted)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("*PAR:\tyes .\nINV:\tsecret .", "line 5: it is no header"),
        ("*PAR:\tyes .\n*INV secret .", "line 5: it is no header"),
        ("*PAR:\tyes .\n\tINV: secret .", "line 4: a speaker's code"),
        ("*PAR:\tyes [: secret .", r"line 4: a \[ has no ]"),
        ("*PAR:\tthe secret> [/] yes .", "line 4: a > has no <"),
        ("@Bg:\tsecret\n*PAR:\tyes .", "line 4: this @Bg has no @Eg"),
        ("*PAR:\tyes .\n@Eg:\tsecret", "line 5: this @Eg ends no gem"),
        ("*PAR:\tyes .\n@End\n@Begin", "line 6: more follows @End"),
        ("*PAR:\tsecret . [+ exc]", "all its lines are marked"),
    ],
)
def test_what_does_not_fit_is_refused_by_line(chat, body, message):
    with pytest.raises(InputError, match=message) as error:
        read(chat(body))
    assert "secret" not in str(error.value).rpartition("a.cha")[2]


def test_a_title_and_a_missing_end_are_stated(tmp_path):
    path = write(tmp_path / "a.cha", f"Visit 3\n{HEADERS}*PAR:\tyes .\n *INV:\tso\n  then .")
    assert counts(read(path)) == {"PAR": 1, "INV": 2}
    assert omissions(path) == [
        "lines above the headers (line 1)",
        "anything that was cut off the file, which has no @End",
    ]
