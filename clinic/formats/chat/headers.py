"""What a CHAT file's headers say: its language, its speakers, the visit and the gems."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from clinic.core.account import Omissions
from clinic.core.errors import InputError
from clinic.core.transcript import Role, without_rival_patients
from clinic.core.visit import Visit
from clinic.formats.chat.lines import ChatLine
from clinic.languages import ENGLISH, Language, find_language
from clinic.sheets.visits import read_visit

OUR_CORPUS = "clinic"
"""The corpus in the @ID lines of our exports, whose last field has the speaker's full name."""
MONTHS_PER_YEAR = 12

_ROLES = {
    **dict.fromkeys("participant patient subject target_adult target_child".split(), Role.PATIENT),
    **dict.fromkeys("investigator clinician doctor therapist nurse".split(), Role.CLINICIAN),
}
_NO_ROLES = frozenset(("", *"adult unidentified uncertain speaker male female".split()))
_AGE = re.compile(r"(\d{1,3})(?:;(?:(\d\d?)(?:\.\d*)?)?)?")  # Years;months.days
_CORPUS_WITH_MMSE = "pitt"  # Its field for education holds that test's score.
_UNNAMED_GEM = "gem"


class _Id(NamedTuple):
    """The fields of an @ID line, in order."""

    language: str = ""
    corpus: str = ""
    code: str = ""
    age: str = ""
    sex: str = ""
    group: str = ""
    status: str = ""
    role: str = ""
    education: str = ""
    custom: str = ""


@dataclass
class Headers:
    omissions: Omissions
    stated_language: Language | None = None
    is_our_export: bool = False
    _names: dict[str, str] = field(default_factory=dict)
    """By each declared code in lower case, what its speaker is called."""
    _roles: dict[str, str] = field(default_factory=dict)
    """Each speaker's role, by their code in lower case, as the `_ids` are."""
    _ids: dict[str, tuple[ChatLine, _Id]] = field(default_factory=dict)
    _date: str = ""
    _open_gems: list[tuple[ChatLine, str]] = field(default_factory=list)
    _lazy_gem: str = ""
    """An @G lasts until the next one."""

    def read(self, line: ChatLine) -> None:
        content = " ".join(line.content.split())
        match line.name.lower():
            case "@languages":
                main = re.split(r"[,; ]", content)[0]
                self.stated_language = find_language(main)
                if main and not self.stated_language:
                    raise line.refused(f"its main language, {main[:12]!r}, can't be analysed")
            case "@participants":
                for code, *description in filter(None, map(str.split, content.split(","))):
                    self._declare(code, description[-1] if description else "")
            case "@id":
                self._read_id(line, _Id(*map(str.strip, content.split("|")[: len(_Id._fields)])))
            case "@date":
                self._date = self._date or self._detail(line, "visit", content).date
            case "@g":
                self._lazy_gem = content or _UNNAMED_GEM
            case "@bg":
                self._open_gems.append((line, content or _UNNAMED_GEM))
                self._lazy_gem = ""
            case "@eg":
                self._end_gem(line, content)

    @property
    def language(self) -> Language:
        """The language by whose rules the lines are read."""
        return self.stated_language or ENGLISH

    @property
    def task(self) -> str:
        """The innermost gem that is open."""
        return self._lazy_gem or (self._open_gems[-1][1] if self._open_gems else "")

    def check_gems_ended(self) -> None:
        if self._open_gems:
            raise self._open_gems[-1][0].refused("this @Bg has no @Eg; add one where the gem ends")

    def is_declared(self, code: str) -> bool:
        return code.casefold() in self._names

    def speaker(self, code: str) -> str:
        return self._names.get(code.casefold(), code)

    def roles(self, speakers: Collection[str]) -> dict[str, Role]:
        """Return the roles of those who speak. If several are given as the patient, none is."""
        roles = {
            self._names[code]: _ROLES.get(role, Role.OTHER)
            for code, role in self._roles.items()
            if role not in _NO_ROLES and self._names[code] in speakers
        }
        return without_rival_patients(roles)

    def visit(self, speakers: Collection[str]) -> Visit:
        """Return the date, and the details of the one who is given as the patient."""
        visit, roles = Visit(date=self._date), self.roles(speakers)
        for code, (line, fields) in self._ids.items():
            if roles.get(self._names[code]) is not Role.PATIENT:
                continue
            details = {"age": _years(fields.age), "sex": fields.sex}
            if fields.corpus.lower() != _CORPUS_WITH_MMSE:
                details["education"] = fields.education
            for name, text in details.items():
                visit = visit.completed_by(self._detail(line, name, text))
        return visit

    def _declare(self, code: str, role: str) -> None:
        self._names.setdefault(code.casefold(), code)
        self._roles[code.casefold()] = self._roles.get(code.casefold()) or role.lower()

    def _read_id(self, line: ChatLine, fields: _Id) -> None:
        self._declare(fields.code, fields.role)
        self._ids[fields.code.casefold()] = line, fields
        if fields.corpus == OUR_CORPUS:
            self.is_our_export = True
            if fields.custom and fields.custom not in self._names.values():
                self._names[fields.code.casefold()] = fields.custom

    def _detail(self, line: ChatLine, name: str, text: str) -> Visit:
        """Make a visit with this one detail. One that can't be read doesn't spoil the speech."""
        try:
            return read_visit({name: text})
        except InputError:
            what = "date" if name == "visit" else name
            self.omissions.add(f"a header's {what}, which can't be read", line.place)
            return Visit()

    def _end_gem(self, line: ChatLine, name: str) -> None:
        if self._lazy_gem and name.casefold() in ("", self._lazy_gem.casefold()):
            self._lazy_gem = ""
            return
        for index in reversed(range(len(self._open_gems))):
            if name.casefold() in ("", self._open_gems[index][1].casefold()):
                del self._open_gems[index]
                self._lazy_gem = ""
                return
        raise line.refused("this @Eg ends no gem; give it the name that its @Bg has")


def _years(age: str) -> str:
    """Turn an age such as "72;06." into "72.5". Anything else stays as it is."""
    if found := _AGE.fullmatch(age):
        return f"{int(found[1]) + int(found[2] or 0) / MONTHS_PER_YEAR:.1f}"
    return age
