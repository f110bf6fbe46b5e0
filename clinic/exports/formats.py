"""Every format in which one analysis can be written."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from clinic.core.analysis import Analysis
from clinic.exports import fluent
from clinic.exports.tables import (
    ANSWERS,
    DICTIONARY_COLUMNS,
    FEATURES,
    SCORES,
    SUMMARY,
    TABLES,
    TASKS,
    TURNS,
    WORDS,
    dictionary_rows,
    sheet_columns_of,
)
from clinic.formats.captions import writer as vtt
from clinic.formats.chat import writer as chat
from clinic.formats.tables.writer import to_csv, to_xlsx
from clinic.measures.row import Cells
from clinic.results import analysis_json


@dataclass(frozen=True)
class Export:
    """One format, with its name in the app and the ending of its files."""

    label: str
    ending: str
    write: Callable[[Analysis], bytes]
    needs_times: bool = False


def dictionary_csv(sheet_columns: Sequence[str] = ()) -> bytes:
    return to_csv(DICTIONARY_COLUMNS, dictionary_rows(sheet_columns))


def workbook(analyses: Iterable[Analysis], *, with_words: bool) -> bytes:
    """Write an Excel workbook with a sheet for each table, and the data dictionary.

    A whole batch's words and turns may not fit a sheet, which ends at about a million rows.
    """
    tables = [table for table in TABLES if with_words or table not in (WORDS, TURNS)]
    rows: dict[str, list[Cells]] = {table.name: [] for table in tables}
    visits = []
    for analysis in analyses:
        visits.append(analysis.visit)
        for table in tables:
            rows[table.name] += table.rows(analysis)
    own = sheet_columns_of(visits)
    sheets = {t.name: (t.header(own, rows[t.name]), rows[t.name]) for t in tables}
    return to_xlsx({**sheets, "dictionary": (DICTIONARY_COLUMNS, dictionary_rows(own))})


def _textgrid(analysis: Analysis) -> bytes:
    from clinic.formats.tiers import textgrid

    return textgrid.write(analysis)


def _elan(analysis: Analysis) -> bytes:
    from clinic.formats.tiers import elan

    return elan.write(analysis)


def _report(analysis: Analysis) -> bytes:
    from clinic.report.page import report

    return report(analysis)


def _letter(analysis: Analysis) -> bytes:
    from clinic.exports import letter

    return letter.write(analysis)


EXPORTS = {
    "summary": Export("Main measures (CSV)", ".summary.csv", SUMMARY.csv),
    "features": Export("Measures per speaker (CSV)", ".features.csv", FEATURES.csv),
    "tasks": Export("Measures per task (CSV)", ".tasks.csv", TASKS.csv),
    "scores": Export("Test scores (CSV)", ".scores.csv", SCORES.csv),
    "answers": Export("Answers in the tests (CSV)", ".answers.csv", ANSWERS.csv),
    "words": Export("Tagged words (CSV)", ".words.csv", WORDS.csv),
    "turns": Export("Turns (CSV)", ".turns.csv", TURNS.csv),
    "html": Export("Report (HTML)", ".html", _report),
    "letter": Export("Note as a Word letter", ".letter.docx", _letter),
    "xlsx": Export("Excel workbook", ".xlsx", lambda a: workbook([a], with_words=True)),
    "chat": Export("CHAT, for CLAN", ".cha", chat.write),
    "textgrid": Export("TextGrid, for Praat", ".TextGrid", _textgrid, needs_times=True),
    "elan": Export("ELAN", ".eaf", _elan, needs_times=True),
    "vtt": Export("Subtitles (WebVTT)", ".vtt", vtt.write, needs_times=True),
    "fluent": Export("Cleaned transcript", ".fluent.txt", fluent.write),
    "json": Export("Whole analysis (JSON)", ".json", analysis_json.dumps),
}
