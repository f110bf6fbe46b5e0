"""A visit in each language goes through the readers, the pipeline and the exports."""

import json

import pytest
from batchalign import CHATFile

import clinic
from clinic.core.errors import InputError
from clinic.core.facts import Standing
from clinic.core.statements import Topic
from clinic.core.transcript import Role
from clinic.exports.formats import EXPORTS
from clinic.formats.inputs import VisitFiles
from clinic.languages import language_codes
from clinic.pipeline.contents import read_documents
from clinic.report.summary import account_html
from clinic.results.analysis_json import dumps, loads
from tests.builders import read_csv, write, write_csv
from tests.languages.visits import VISITS

COUNTS = {"turns": 3, "filled_pauses": 2, "repeats": 1, "fragments": 1}
ENGLISH = "Sorry, my daughter always helps me with these things when she comes around on Sunday."
ITALIAN = [
    ("Doctor", "Buongiorno, come si sente oggi e che cosa la porta qui?"),
    ("Patient", "Dimentico spesso le cose, e mio marito dice che è molto preoccupato per me."),
]


@pytest.fixture(params=VISITS)
def code(request):
    return request.param


def typed(turns, mark=": "):
    return "".join(f"{speaker}{mark}{text}\n" for speaker, text in turns)


def counts(analysis):
    return {name: analysis.patient.measures[name] for name in COUNTS}


def said(transcript):
    return [(word.speaker, transcript.language.normalise(word.text)) for word in transcript.words]


def test_each_language_but_english_has_a_visit_here():
    assert {*VISITS, "en"} == set(language_codes())


def test_it_is_proposed_and_measured_but_gets_no_verdict(code, tmp_path):
    analysis = clinic.analyze(write(tmp_path / "a.txt", typed(VISITS[code].labelled())))
    analysis = loads(dumps(analysis))
    assert analysis.transcript.language.code == code
    (fact,) = (fact for fact in analysis.version.facts if fact.topic is Topic.LANGUAGE)
    assert (fact.standing, fact.probability > 0.9) == (Standing.PROPOSED, True)
    assert list(analysis.roles.values()) == [Role.CLINICIAN, Role.PATIENT]
    assert not analysis.roles_guessed
    assert counts(analysis) == COUNTS
    assert (analysis.patient.screen.verdict, analysis.patient.screen.percentiles) == (
        "not_assessed",
        {},
    )
    assert all(export.write(analysis) for export in EXPORTS.values() if not export.needs_times)


def test_every_layout_gives_the_same_words(code, tmp_path):
    from docx import Document

    turns = VISITS[code].labelled("李明" if code == "zh" else "Zoë Ünal", "Ольга")
    cover = {"zh": "访谈记录\n日期：2026年3月4日\n\n", "de": "Gespräch\nDatum: 04.03.2026\n\n"}
    timed = [(who, 5 * n, 5 * n + 4, text) for n, (who, text) in enumerate(turns)]
    cues = [
        f"00:00:{a:02}.000 --> 00:00:{b:02}.000\n<v {who}>{text}\n" for who, a, b, text in timed
    ]
    segments = [dict(zip(("speaker", "start", "end", "text"), row, strict=True)) for row in timed]
    word_file = Document()
    for line in typed(turns).splitlines():
        word_file.add_paragraph(line)
    word_file.save(tmp_path / "a.docx")
    paths = [
        write(tmp_path / "a.txt", typed(turns)),
        write(tmp_path / "b.txt", cover.get(code, "") + typed(turns, "：")),
        write(tmp_path / "c.txt", typed(turns, "\n").replace("\n", "\r\n"), "utf-16"),
        write(tmp_path / "d.txt", typed(turns, "\t")),
        write(tmp_path / "a.vtt", "\n".join(["WEBVTT\n", *cues])),
        write(tmp_path / "a.json", json.dumps({"language": code, "segments": segments})),
        write_csv(tmp_path / "a.csv", [("speaker", "start", "end", "text"), *timed]),
        write_csv(tmp_path / "b.csv", [("说话人", "内容"), *turns]),
        tmp_path / "a.docx",
    ]
    first, *others = (read_documents(VisitFiles.single(path))[""].transcript for path in paths)
    assert list(first.streams) == [turns[0][0], "Ольга"]
    assert [said(each) == said(first) for each in others] == [True] * len(others)


def test_a_file_in_windows_own_encoding_is_read(code, tmp_path):
    text = typed(VISITS[code].labelled())
    paths = [
        write(tmp_path / "a.txt", text),
        write(tmp_path / "b.txt", text, "gb18030" if code == "zh" else "cp1252"),
    ]
    first, second = (read_documents(VisitFiles.single(path))[""].transcript for path in paths)
    assert first == second


@pytest.mark.parametrize("export", ["chat", "textgrid", "elan", "vtt", "words"])
def test_an_export_reads_back_with_its_names_and_language(code, export, tmp_path):
    rows = [(who, n, n + 1, text) for n, (who, text) in enumerate(VISITS[code].labelled())]
    table = write_csv(tmp_path / "访谈 é.csv", [("speaker", "start", "end", "text"), *rows])
    analysis = clinic.analyze(table)
    path = tmp_path / f"again{EXPORTS[export].ending}"
    path.write_bytes(EXPORTS[export].write(analysis))
    if export == "chat":
        CHATFile.parse(path.read_text("utf-8"))  # TalkBank's validator raises on any error.
    again = clinic.analyze(path)
    assert again.transcript.language.code == code
    assert said(again.transcript) == said(analysis.transcript)
    assert counts(again) == COUNTS


def test_roles_come_from_who_asks_and_are_else_asked_for(code, tmp_path):
    turns = VISITS[code].labelled("S1", "S2")
    cases = {
        "clear": turns,
        "no questions": [(who, text.replace("?", ".").replace("？", "。")) for who, text in turns],
        "three": [*turns, ("S3", turns[1][1]), ("S3", turns[3][1])],
    }
    found = {name: clinic.analyze(write(tmp_path / "a.txt", typed(cases[name]))) for name in cases}
    assert found["clear"].patient.name == "S2"
    assert [each.roles_doubtful for each in found.values()] == [False, True, True]


def test_a_stretch_of_english_is_left_out(code, tmp_path):
    turns = [*VISITS[code].labelled(), (VISITS[code].patient, ENGLISH)]
    analysis = clinic.analyze(write(tmp_path / "a.txt", typed(turns)))
    words = analysis.transcript.words
    assert " ".join(words[i].text for i in sorted(analysis.left_out)) == ENGLISH
    assert f"that are not {analysis.transcript.language.name}" in account_html(analysis)


def test_another_language_gets_the_measures_that_need_none(tmp_path):
    spoken = [(who, word) for who, text in ITALIAN for word in text.split()]
    rows = [(who, n, n + 0.4, word) for n, (who, word) in enumerate(spoken)]
    table = write_csv(tmp_path / "a.csv", [("speaker", "start", "end", "word"), *rows])
    analysis = loads(dumps(clinic.analyze(table)))
    measures = analysis.patient.measures
    assert analysis.transcript.language.name == "Italian"
    assert [measures[name] for name in ("words", "turns", "short_pauses")] == [14, 1, 13]
    assert measures["syllables_per_minute"] > 0
    assert [measures[name] for name in ("filled_pauses", "repeats", "repairs")] == [None] * 3
    assert "@Languages:\tita" in EXPORTS["chat"].write(analysis).decode()


def test_a_language_without_spaces_is_refused(tmp_path):
    text = (
        "A: 今日はどうされましたか。\nB: さいきん、ものわすれがひどくて、とてもこまっています。\n"
    )
    with pytest.raises(InputError, match="can't be analysed"):
        clinic.analyze(write(tmp_path / "a.txt", text))


def test_an_even_mixture_is_asked_about_and_a_statement_settles_it(tmp_path, run):
    turns = [*VISITS["de"].labelled(), *VISITS["fr"].labelled("Ärztin", "Patient")]
    path = write(tmp_path / "a.txt", typed(turns))
    command = ("analyze", path, "--out", tmp_path / "out")
    assert "not sure which language" in run(*command).err
    assert "not sure" not in run(*command, "--language", "German").err
    assert "not sure" not in run(*command).err
    assert {row["language"] for row in read_csv(tmp_path / "out" / "features.csv")} == {"de"}


def test_the_sheet_of_visits_states_it_by_code_or_name(tmp_path, run):
    for name in "abc":
        write(tmp_path / "in" / f"{name}.txt", f"A: Hm?\nB: Okay, Anna {name}.\n")
    rows = [("recording", "Language"), ("a", "Deutsch"), ("b", "pt-BR"), ("c", "")]
    sheet = write_csv(tmp_path / "visits.csv", rows)
    run("analyze", tmp_path / "in", "--visits", sheet, "--out", tmp_path / "out")
    found = {r["recording"]: r["language"] for r in read_csv(tmp_path / "out" / "features.csv")}
    assert found == {"a": "de", "b": "pt", "c": "en"}


def test_two_chinese_turns_on_one_line_are_two_turns(tmp_path):
    text = "医生：你今天怎么样？\n患者：我还可以。医生：睡得好吗？\n患者：不好。"
    transcript = read_documents(VisitFiles.single(write(tmp_path / "a.txt", text)))[""].transcript
    assert [speaker for speaker, _ in transcript.turns()] == ["医生", "患者"] * 2


def test_a_clinics_own_group_gives_a_verdict_in_its_language_alone(tmp_path, run):
    def story(hesitant):
        turns = [VISITS["pt"].turns[1]] * hesitant + [
            "Ontem eu fui para a casa da minha filha."
        ] * 14
        return " ".join(turns)

    rows = [(f"p{n}", "Paciente", story(2 + n % 3) + " Sim." * n) for n in range(30)]
    table = write_csv(tmp_path / "group.csv", [("recording", "speaker", "text"), *rows])
    run("analyze", table, "--out", tmp_path / "out")
    run("screen", "reference", tmp_path / "out", "--name", "Ours", "--out", tmp_path / "ours")
    texts = {"typical": f"P: {story(3)}", "elevated": f"P: {story(3)}" + " Éh, eu eu fui." * 30}
    texts["not_assessed"] = typed(VISITS["de"].labelled() * 8)
    for verdict, text in texts.items():
        analysis = clinic.analyze(write(tmp_path / "a.txt", text), reference=tmp_path / "ours")
        assert analysis.patient.screen.verdict == verdict
        assert EXPORTS["html"].write(analysis)


def test_a_wrongly_stated_language_is_refused(tmp_path):
    with pytest.raises(InputError, match="not in French"):
        clinic.analyze(write(tmp_path / "a.txt", typed(VISITS["de"].labelled())), language="fr")


def test_a_tables_recordings_keep_their_own_names_and_languages(tmp_path, run):
    parts = {"张三": "zh", "李四": "de"}
    rows = [(name, *turn) for name in parts for turn in VISITS[parts[name]].labelled()]
    table = write_csv(tmp_path / "t.csv", [("recording", "speaker", "text"), *rows])
    run("analyze", table, "--out", tmp_path / "out")
    found = {r["recording"]: r["language"] for r in read_csv(tmp_path / "out" / "features.csv")}
    assert found == {"t_张三": "zh", "t_李四": "de"}


def test_a_text_without_labels_is_one_persons_if_that_is_stated(tmp_path):
    path = write(tmp_path / "story.txt", VISITS["pt"].turns[1])
    with pytest.raises(InputError, match="state that there is one speaker"):
        clinic.analyze(path)
    assert clinic.analyze(path, speakers=1).patient.measures["words"] == 13
    labelled = write(tmp_path / "b.txt", f"P: {VISITS['pt'].turns[1]}")
    assert clinic.analyze(labelled, speakers=1).patient.measures["words"] == 13
