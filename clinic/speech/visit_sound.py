"""All the sound of one visit on one clock, from its files and their sound tracks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path, PurePath

import numpy as np

from clinic.core.account import Omission, Omissions
from clinic.core.errors import InputError
from clinic.core.times import clock
from clinic.core.transcript import Span
from clinic.formats.inputs import SoundFiles, name_order
from clinic.speech.activity import FRAMES_PER_SECOND, Track, true_runs
from clinic.speech.arrangement import Arrangement, find_arrangement, find_copies
from clinic.speech.audio import (
    MAX_CHANNELS,
    SAMPLE_RATE,
    Samples,
    check_length,
    decode_tracks,
    side_by_side,
)
from clinic.speech.background import find_broadcast
from clinic.speech.channels import find_own_channels, mix, separate
from clinic.speech.envelopes import Envelope
from clinic.speech.music import remove_music

MAX_FILES = 24
_MIN_LISTED_SECONDS = 1.0
_SPEAKER_SECONDS = 8.0  # Less than this, in all the listed stretches, can't hold 25 words.

_KEPT_BROADCAST = (
    "pauses that are filled by what seems to be a television or radio. Its words are kept, since "
    "a speaker may be as soft"
)
_REFUSALS = {
    Arrangement.SHIFTED: (
        "they hold some of the same speech at different times, which would be counted twice. "
        "Give only the fullest of them, or cut off what is repeated"
    ),
    Arrangement.UNSURE: (
        "their sound doesn't show whether they follow one another or each hold one speaker. "
        "Put them together in a sound editor, and give that one file"
    ),
}


@dataclass
class VisitSound:
    """A visit's sound, with an account of how its files were read."""

    channels: Samples
    """As (channel, sample)."""
    layout: str = ""
    """How several files or tracks were put together, in a phrase for the account."""
    seams: tuple[float, ...] = ()
    """The seconds at which one part ends and the next begins."""
    omissions: Omissions = field(default_factory=Omissions)
    keeps_broadcast: bool = False
    """Whether what seems to be a television or radio is heard as speech all the same."""
    broadcast: list[Span] = field(default_factory=list, init=False)
    """Where one was set aside in the tracks that were made last."""
    has_kept_broadcast: bool = field(default=False, init=False)
    """Whether one is heard as speech in those tracks, since a speaker may be as soft."""
    has_music: bool = field(default=False, init=False)
    """Whether music was removed from those tracks."""

    @property
    def may_hide_speaker(self) -> bool:
        """Whether a soft speaker may be lost with a broadcast, or mixed up with one."""
        listed = (span.duration for span in self.broadcast if span.duration >= _MIN_LISTED_SECONDS)
        return self.has_kept_broadcast or sum(listed) >= _SPEAKER_SECONDS

    def mixed(self) -> Samples:
        """Mix the sound to mono. Its times are those of the words."""
        return mix(self.channels)

    def mixed_track(self) -> Track:
        """Find the speakers' speech in the mixed channels."""
        self._forget_background()
        return self._set_broadcast_aside(self._make_track(self.mixed()))

    def speaker_tracks(self) -> list[Track]:
        """Return a track for each speaker if each has a channel, and otherwise an empty list."""
        self._forget_background()
        return list(map(self._set_broadcast_aside, separate(self.channels, self._make_track)))

    def list_omissions(self) -> tuple[Omission, ...]:
        """List what isn't counted: of the files, and of the tracks that were made last."""
        omissions = Omissions()
        omissions.extend(self.omissions)
        if self.has_music:
            omissions.add("music behind the speakers")
        if self.has_kept_broadcast:
            omissions.add(_KEPT_BROADCAST)
        seconds = sum(span.duration for span in self.broadcast)
        reason = f"{seconds:.0f} s of faint speech that seems to be a television or radio"
        for span in self.broadcast:
            if span.duration >= _MIN_LISTED_SECONDS:
                omissions.add(reason, f"{clock(span.start)} to {clock(span.end)}")
        return omissions.gathered()

    def _forget_background(self) -> None:
        self.broadcast, self.has_kept_broadcast, self.has_music = [], False, False

    def _make_track(self, samples: Samples) -> Track:
        track = Track.of(samples)
        if (cleaned := remove_music(track)) is None:
            return track
        self.has_music = True
        return cleaned

    def _set_broadcast_aside(self, track: Track) -> Track:
        if (found := find_broadcast(track)) is None:
            return track
        spans = [
            Span(start / FRAMES_PER_SECOND, end / FRAMES_PER_SECOND)
            for start, end in true_runs(found.frames)
            if track.speech[start:end].any()
        ]
        # Nothing is set aside that the account wouldn't name.
        if all(span.duration < _MIN_LISTED_SECONDS for span in spans):
            return track
        if self.keeps_broadcast or not found.is_far_below:
            self.has_kept_broadcast = True
            return track
        self.broadcast += spans
        return track.without(found.frames)


@dataclass(frozen=True, eq=False)
class _Source:
    """The sound of one file, or of one of its tracks."""

    name: str
    channels: Samples


def read_sound(source: Path | SoundFiles) -> VisitSound:
    """Decode a visit's files, and put their tracks side by side and their parts in order."""
    files = SoundFiles.at(source) if isinstance(source, Path) else source
    omissions = Omissions()
    if len(files.paths) == 1:
        channels, tracks = _read_file(files.paths[0], "", omissions)
        layout = f"{tracks} sound tracks, heard together" if tracks > 1 else ""
        return VisitSound(channels, layout, omissions=omissions)

    sources, envelopes = _drop_redundant(_read_files(files, omissions), omissions)
    if len(sources) == 1:
        return VisitSound(sources[0].channels, omissions=omissions)
    arrangement = find_arrangement(envelopes)
    if arrangement in _REFUSALS:
        raise InputError(_REFUSALS[arrangement])
    if arrangement is Arrangement.PARTS:
        return _join_parts(sources, omissions)
    kind = "speaker" if arrangement is Arrangement.SIDES else "microphone"
    layout = f"a file for each {kind}, heard together"
    return VisitSound(_put_together(sources), layout, omissions=omissions)


def are_sides(files: SoundFiles) -> bool:
    """Tell whether these files are one conversation with a file for each speaker, and its mixes."""
    try:
        sources, envelopes = _drop_redundant(_read_files(files, Omissions()), Omissions())
    except InputError:
        return False
    return len(sources) > 1 and find_arrangement(envelopes) is Arrangement.SIDES


def _read_files(files: SoundFiles, omissions: Omissions) -> list[_Source]:
    if len(files.paths) > MAX_FILES:
        raise InputError(f"one visit can have {MAX_FILES} recordings at most")
    sources: list[_Source] = []
    for path, name in zip(files.paths, files.names, strict=True):
        try:
            channels, _ = _read_file(path, f" of {name}", omissions)
        except InputError as error:
            raise InputError(f"{name} can't be read: {error.problem}", error.remedy) from error
        sources.append(_Source(name, channels))
    return sources


def _read_file(path: Path, of_file: str, omissions: Omissions) -> tuple[Samples, int]:
    """Decode a file's sound tracks side by side. Also return how many of them are used."""
    sources = []
    for number, channels in enumerate(decode_tracks(path), 1):
        name = f"track {number}{of_file}"
        if channels is None:
            omissions.add("sound in a format that can't be decoded", name)
        else:
            sources.append(_Source(name, channels))
    if len(sources) > 1:
        sources, _ = _drop_redundant(sources, omissions)
    return _put_together(sources), len(sources)


def _drop_redundant(
    sources: Sequence[_Source], omissions: Omissions
) -> tuple[list[_Source], list[Envelope]]:
    """Keep the sources that add any sound, and return them with their envelopes."""
    # Of two copies the first is kept, and that should be one which keeps the speakers apart.
    ranked = sorted(sources, key=lambda source: not find_own_channels(source.channels))
    envelopes = {source: Envelope.of(mix(source.channels)) for source in ranked}
    audible = [source for source in ranked if not envelopes[source].is_silent] or ranked[:1]
    copies = {audible[n] for n in find_copies([envelopes[source] for source in audible])}
    kept = []
    for source in sources:
        if source not in audible:
            omissions.add("a recording of nothing but silence", source.name)
        elif source in copies:
            omissions.add("a copy or mix of the rest of the sound", source.name)
        else:
            kept.append(source)
    return kept, [envelopes[source] for source in kept]


def _put_together(sources: Sequence[_Source]) -> Samples:
    """Give each source a channel, or several if it has one for each of several speakers."""
    if len(sources) == 1:
        return sources[0].channels
    tracks = [
        each.channels if find_own_channels(each.channels) else mix(each.channels)[None]
        for each in sources
    ]
    if (count := sum(map(len, tracks))) > MAX_CHANNELS:
        raise InputError(f"that makes {count} channels; the limit is {MAX_CHANNELS}")
    return side_by_side(tracks)


def _join_parts(sources: Sequence[_Source], omissions: Omissions) -> VisitSound:
    """Put parts one after another, in the order of the numbers in their names."""
    orders = {source: name_order(PurePath(source.name).stem) for source in sources}
    parts = sorted(sources, key=orders.__getitem__)
    if len({letters for letters, _ in orders.values()}) > 1 or len({*orders.values()}) < len(parts):
        raise InputError(
            "they seem to be parts that follow one another, but their names don't give the order. "
            "Give them one name with a number, such as 'visit 1' and 'visit 2'"
        )
    *seams, length = accumulate(part.channels.shape[1] / SAMPLE_RATE for part in parts)
    check_length(length)
    sounds = [part.channels for part in parts]
    if len(set(map(len, sounds))) > 1:
        sounds = [mix(channels)[None] for channels in sounds]
    starts = (f"{p.name} from {clock(at)}" for p, at in zip(parts, [0, *seams], strict=True))
    layout = f"parts that follow one another: {', '.join(starts)}"
    return VisitSound(np.concatenate(sounds, axis=1), layout, tuple(seams), omissions)
