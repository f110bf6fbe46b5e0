"""Writing CHAT that TalkBank's validator accepts, and that reads back with the same marks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import PurePath

from clinic.core.analysis import Analysis
from clinic.core.transcript import Role
from clinic.core.visit import Visit
from clinic.formats.chat.headers import MONTHS_PER_YEAR, OUR_CORPUS
from clinic.formats.chat.writer_lines import MainLine, divide_into_lines
from clinic.formats.chat.writer_tiers import TierWriter
from clinic.formats.export_notes import is_video, media_name, note, one_line, stated_roles

_ROLES = {Role.PATIENT: "Participant", Role.CLINICIAN: "Investigator", Role.OTHER: "Other"}
_NO_ROLE = "Unidentified"
_USUAL_CODES = {Role.PATIENT: "PAR", Role.CLINICIAN: "INV"}
_LEGAL_CODE = re.compile(r"[A-Za-z0-9]{1,7}")
_MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()  # Whatever the locale.


def write(analysis: Analysis) -> bytes:
    """Write an analysis as CHAT."""
    lines, tiers = divide_into_lines(analysis.version), TierWriter(analysis.version)
    codes = _speaker_codes(list(dict.fromkeys(line.speaker for line in lines)), analysis)
    written, task = list(_headers(analysis, codes, lines)), ""
    for line in lines:
        written += _gem_lines(task, line.task)
        written += tiers.write_line(line, codes[line.speaker])
        task = line.task
    return "\n".join([*written, *_gem_lines(task, ""), "@End", ""]).encode()


def _headers(
    analysis: Analysis, codes: Mapping[str, str], lines: Sequence[MainLine]
) -> Iterator[str]:
    visit, roles = analysis.visit, stated_roles(analysis)
    named = {speaker: _ROLES[roles[speaker]] if speaker in roles else _NO_ROLE for speaker in codes}
    language = analysis.transcript.language.settings.iso_639_3
    people = ", ".join(f"{code} {named[speaker]}" for speaker, code in codes.items())
    yield from ("@UTF8", "@Begin", f"@Languages:\t{language}", f"@Participants:\t{people}")
    for speaker, code in codes.items():
        own = visit if roles.get(speaker) is Role.PATIENT else Visit()
        sex = "" if own.sex == "other" else own.sex  # CHAT has only the two.
        education = "" if own.education is None else f"{own.education:g}"
        name = "" if speaker == code else one_line(speaker.replace("|", " "))
        role = named[speaker]
        fields = (language, OUR_CORPUS, code, _age(own), sex, "", "", role, education, name)
        yield f"@ID:\t{'|'.join(fields)}|"
    if any(line.bullet_ms or any(word.span for _, word in line.entries) for line in lines):
        media = media_name(analysis)
        stem = re.sub(r'[,"]', "_", one_line(PurePath(media).stem if media else analysis.recording))
        yield f"@Media:\t{stem or 'recording'}, {'video' if is_video(media) else 'audio'}"
    if visit.date:
        day = date.fromisoformat(visit.date)
        yield f"@Date:\t{day.day:02}-{_MONTHS[day.month - 1]}-{day.year}"
    yield f"@Comment:\t{note(analysis)}"


def _age(visit: Visit) -> str:
    if visit.age is None:
        return ""
    years, months = divmod(round(visit.age * MONTHS_PER_YEAR), MONTHS_PER_YEAR)
    return f"{years};{months:02}." if months else f"{years};"


def _gem_lines(before: str, after: str) -> list[str]:
    """Write the headers between a line in one task and a line in another, or in none."""
    if before == after:
        return []
    gems = (("@Eg", one_line(before)), ("@Bg", one_line(after)))
    return [f"{header}:\t{name}" for header, name in gems if name]


def _speaker_codes(speakers: Sequence[str], analysis: Analysis) -> dict[str, str]:
    """Give each speaker a code: their name if it is legal, or else PAR, INV, or SP and a number."""
    roles, codes = stated_roles(analysis), dict[str, str]()
    names = {speaker.upper() for speaker in speakers}
    for speaker in speakers:
        taken = {code.upper() for code in codes.values()}
        if _LEGAL_CODE.fullmatch(speaker) and speaker.upper() not in taken:
            codes[speaker] = speaker
            continue
        usual = _USUAL_CODES.get(roles.get(speaker, Role.OTHER), "")
        numbered = (f"SP{n}" for n in range(1, 2 * len(speakers) + 1))
        codes[speaker] = next(c for c in (usual, *numbered) if c and c not in names | taken)
    return codes
