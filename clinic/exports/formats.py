"""Every format in which one analysis can be written."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from clinic.core.analysis import Analysis
from clinic.exports import dictionary, fluent, rows
from clinic.exports.task_rows import TASK_COLUMNS, task_rows
from clinic.formats.captions import writer as vtt
from clinic.formats.chat import writer as chat
from clinic.formats.tables.writer import to_csv, to_xlsx
from clinic.results import analysis_json


@dataclass(frozen=True)
class Export:
    label: str
    ending: str
    write: Callable[[Analysis], bytes]
    needs_times: bool = False


def features_csv(analyses: Sequence[Analysis]) -> bytes:
    features = (row for analysis in analyses for row in rows.feature_rows(analysis))
    return to_csv(list(rows.FEATURE_COLUMNS), features)


def dictionary_csv() -> bytes:
    return to_csv(dictionary.COLUMNS, dictionary.rows())


def workbook(analyses: Iterable[Analysis], *, with_words: bool) -> bytes:
    """A whole batch's words may not fit a sheet, which ends at about a million rows."""
    features: list[rows.Row] = []
    tasks: list[rows.Row] = []
    words: list[rows.Row] = []
    for analysis in analyses:
        features += rows.feature_rows(analysis)
        tasks += task_rows(analysis)
        words += rows.word_rows(analysis) if with_words else []
    return to_xlsx(
        {
            "features": (list(rows.FEATURE_COLUMNS), features),
            **({"words": (list(rows.WORD_COLUMNS), words)} if with_words else {}),
            "tasks": (list(TASK_COLUMNS), tasks),
            "dictionary": (dictionary.COLUMNS, dictionary.rows()),
        }
    )


def _textgrid(analysis: Analysis) -> bytes:
    from clinic.formats.tiers import textgrid_writer as textgrid

    return textgrid.write(analysis)


def _elan(analysis: Analysis) -> bytes:
    from clinic.formats.tiers import elan_writer as elan

    return elan.write(analysis)


def _report(analysis: Analysis) -> bytes:
    from clinic.report.page import report

    return report(analysis)


EXPORTS = {
    "features": Export("Measures per speaker (CSV)", ".features.csv", lambda a: features_csv([a])),
    "tasks": Export(
        "Measures per task (CSV)", ".tasks.csv", lambda a: to_csv(list(TASK_COLUMNS), task_rows(a))
    ),
    "words": Export(
        "Tagged words (CSV)",
        ".words.csv",
        lambda a: to_csv(list(rows.WORD_COLUMNS), rows.word_rows(a)),
    ),
    "html": Export("Report (HTML)", ".html", _report),
    "xlsx": Export("Excel workbook", ".xlsx", lambda a: workbook([a], with_words=True)),
    "chat": Export("CHAT, for CLAN", ".cha", chat.write),
    "textgrid": Export("TextGrid, for Praat", ".TextGrid", _textgrid, needs_times=True),
    "elan": Export("ELAN", ".eaf", _elan, needs_times=True),
    "vtt": Export("Subtitles (WebVTT)", ".vtt", vtt.write, needs_times=True),
    "fluent": Export("Cleaned transcript", ".fluent.txt", fluent.write),
    "json": Export("Whole analysis (JSON)", ".json", analysis_json.dumps),
}
