"""Reading the tags in a words.csv that clinic wrote, and that a coder may have edited since."""

import re
from collections.abc import Mapping, Sequence

from clinic.core.coding import RepairTag, WordCodes
from clinic.core.errors import InputError
from clinic.core.transcript import RepairKind

CODED_COLUMNS = (
    "edit_term",
    "reparandum",
    "repair_onset",
    "utterance_end",
    "disfluency_tag",
    "utterance_tag",
)
YES = ("1", "1.0", "true", "yes", "y", "x")
_NO = ("", "0", "0.0", "false", "no", "n")
_TAG = re.compile(r"f?|e|rpmid|(?:rps-(?P<reach>[1-9]\d{0,2}))?_?(?:rpn(?P<kind>rep|sub|del))?")
_KINDS = {"rep": RepairKind.REPEAT, "sub": RepairKind.SUBSTITUTION, "del": RepairKind.DELETE}
_ENDS_UTTERANCE = {"b": False, "i": False, "e": True, "s": True}


def has_codes(headings: Sequence[str]) -> bool:
    """Tell whether a table of words has any of the tag columns of words.csv."""
    return not set(CODED_COLUMNS).isdisjoint(headings)


def read_codes(cells: Mapping[str, str], place: str) -> WordCodes:
    """Read one row's codes, and refuse a cell that is none of its column's values."""
    texts = {name: cells[name].lower() for name in CODED_COLUMNS if name in cells}
    recording, role = cells.get("recording", ""), cells.get("role", "").lower()
    if len(texts) > 1 and not any(texts.values()):  # A word that the coder added.
        return WordCodes(place, recording=recording, role=role)

    def flag(name: str) -> bool | None:
        if name in texts and texts[name] not in (*YES, *_NO):
            raise InputError(f"{place}: its {name} must be 1 or 0")
        return texts[name] in YES if name in texts else None

    edit_term, ends, tag = [flag("edit_term")], [flag("utterance_end")], None
    if "disfluency_tag" in texts:
        if not (found := _TAG.fullmatch(texts["disfluency_tag"])):
            raise InputError(
                f"{place}: its disfluency_tag must be like f, e, rpS-2, rpMid, rpnRep, rpnSub, "
                "rpnDel or rpS-1_rpnRep"
            )
        tag = RepairTag(int(found["reach"] or 0), _KINDS.get(found["kind"]))
        edit_term.append(found[0] == "e")
    if letter := texts.get("utterance_tag"):
        if letter not in _ENDS_UTTERANCE:
            raise InputError(f"{place}: its utterance_tag must be B, I, E or S")
        ends.append(_ENDS_UTTERANCE[letter])
    return WordCodes(
        place,
        tuple(each for each in edit_term if each is not None),
        tuple(each for each in ends if each is not None),
        flag("reparandum"),
        flag("repair_onset"),
        tag,
        recording=recording,
        role=role,
        pos=cells.get("pos", ""),
    )
