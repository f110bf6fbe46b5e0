"""ELAN annotation files."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

from pympi import Eaf
from pympi.Elan import to_string

from clinic.core.account import Omissions
from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.formats.document import Draft
from clinic.formats.export_notes import is_video, media_name, note
from clinic.formats.tiers.contents import Interval, Tier
from clinic.formats.tiers.reader import check_size, read_tiers
from clinic.formats.tiers.writer import build_tiers

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_MILLISECONDS = 1000
# Unaligned annotations are this far apart for each time slot between them, only to be in order.
_SLOT_SECONDS = 1e-9


def read_elan(path: Path) -> Draft:
    """Read an ELAN file's tiers, with a time or a place in order for every annotation."""
    data = path.read_bytes()
    check_size(tiers=data.count(b"<TIER "), labels=data.count(b"<ANNOTATION>"))
    eaf = Eaf(str(path), suppress_version_warning=True)
    if eaf.header.get("TIME_UNITS", "milliseconds") != "milliseconds":
        raise InputError("its times are in frames; save it again with a recent ELAN")
    annotations, numbers = _Annotations(eaf), {name: n for n, name in enumerate(eaf.tiers, 1)}
    tiers = []
    for name, (_, references, attributes, _) in eaf.tiers.items():
        kind = eaf.linguistic_types.get(attributes.get("LINGUISTIC_TYPE_REF"), {})
        parent = numbers.get(attributes.get("PARENT_REF"))
        intervals = sorted(annotations.of(name), key=lambda each: each.start)
        if any(each.end < each.start for each in intervals):
            raise InputError(f"tier {numbers[name]}: an annotation ends before it starts")
        is_timed = all(each.end > each.start for each in intervals)
        tiers.append(
            Tier(
                name,
                intervals,
                attributes.get("PARTICIPANT", "").strip(),
                numbers[name],
                parent,
                is_aligned=not references and (is_timed or not parent),
                has_vocabulary="CONTROLLED_VOCABULARY_REF" in kind,
            )
        )
    return read_tiers(tiers, Omissions())


class _Annotations:
    """Gives every annotation a time: its own, its ancestor's, or else its place in order."""

    def __init__(self, eaf: Eaf) -> None:
        self._eaf = eaf
        self._clocks: dict[str, float] = {}
        clock = 0.0
        for slot, time in eaf.timeslots.items():
            clock = clock + _SLOT_SECONDS if time is None else time / _MILLISECONDS
            self._clocks[slot] = clock

    def of(self, tier: str) -> Iterator[Interval]:
        aligned, references, *_ = self._eaf.tiers[tier]
        for name, (_, _, text, _) in aligned.items():
            if text.strip():
                yield Interval(*self._times(name), text.strip())
        for name in _in_order({name: each[2] for name, each in references.items()}):
            if text := references[name][1].strip():
                yield Interval(*self._times(name), text)

    def _times(self, annotation: str) -> tuple[float, float]:
        for _ in self._eaf.tiers:  # It can't have more ancestors than there are tiers.
            aligned, references, *_ = self._eaf.tiers[self._eaf.annotations[annotation]]
            if annotation in aligned:
                first, last, *_ = aligned[annotation]
                if None in (self._eaf.timeslots[first], self._eaf.timeslots[last]):
                    return self._clocks[first], self._clocks[first]
                return self._clocks[first], self._clocks[last]
            annotation = references[annotation][0]
        raise InputError("its annotations refer to each other in a circle")


def _in_order(previous: dict[str, str | None]) -> Iterator[str]:
    """Order the parts of a subdivision, each of which names the one before it."""
    done: set[str] = set()
    for last in previous:
        chain, name = [], last
        while name in previous and name not in done:
            done.add(name)
            chain.append(name)
            name = previous[name] or ""
        yield from reversed(chain)


def write(analysis: Analysis) -> bytes:
    """Write an analysis as an ELAN file that links its recording."""
    eaf = Eaf(author="clinic")
    # pympi's own date is invalid where the time zone isn't a whole number of hours from UTC.
    eaf.adocument["DATE"] = datetime.now(UTC).isoformat(timespec="seconds")
    eaf.header["TIME_UNITS"] = "milliseconds"
    eaf.remove_tier("default")
    eaf.add_property("made by", note(analysis))
    if media := media_name(analysis):
        # An analysis keeps no folders, so ELAN looks beside the file. It takes spaces as they are.
        url = re.sub(r"[][%#?]", lambda found: quote(found[0]), media)
        eaf.add_linked_file(f"file:///{url}", f"./{url}", _mime_type(media))
    for tier in build_tiers(analysis):
        eaf.add_tier(tier.name, part=tier.owner)
        for start, end, text in tier.intervals:
            eaf.add_annotation(tier.name, round(start * 1000), round(end * 1000), text)
    return f"{_DECLARATION}{to_string(eaf)}".encode()


def _mime_type(media: str) -> str:
    """Name the media's type. ELAN draws a waveform only for WAV."""
    if media.lower().endswith(".wav"):
        return "audio/x-wav"
    return "video/*" if is_video(media) else "audio/*"
