"""Decoding any common audio or video file to 16 kHz samples."""

from collections.abc import Iterator, Sequence
from io import BufferedIOBase
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, cast

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from numpy.typing import NDArray

from clinic.core.errors import InputError
from clinic.core.remedies import Remedy

SAMPLE_RATE = 16_000
FULL_SCALE = 32768
"""The 16-bit sample that stands for 1."""
MAX_HOURS = 6
MAX_CHANNELS = 8
_RATES = range(8_000, 384_001)  # Hz, from a telephone's to a studio's.
_MIN_SECONDS = 0.1
_SHORTEST_GAP_SECONDS = 0.1  # Below this, timestamps differ by rounding and encoders' delays.
_RESTART_SECONDS = 10  # As in FFmpeg's own program, for formats whose timestamps may start anew.
_TIMESTAMPS_MAY_JUMP = 0x200  # FFmpeg's AVFMT_TS_DISCONT, among a format's flags.
_MAX_DAMAGED_SECONDS = 0.5  # In a row. From this length on, a silence counts as a pause.
# Encoders pad and round, so a whole file may state a little more than it holds.
_LENGTH_SLACK_RATIO, _LENGTH_SLACK_SECONDS = 1.02, 1

Samples = NDArray[np.int16]

# Playlists and the like are left out: they would have FFmpeg open other files, or the network.
_CONTAINERS = (
    "aac,ac3,aiff,amr,amrnb,amrwb,ape,asf,au,avi,caf,dss,eac3,flac,flv,matroska,mov,mp3,mpeg,"
    "mpegts,nistsphere,ogg,w64,wav,wv"
)
_NO_STATED_LENGTH = ("aac", "ac3", "eac3", "amr", "amrnb", "amrwb", "mpeg", "mpegts")
# In bytes, from RFC 3533. A page's header ends with the number of segments, and their sizes follow.
_MAX_OGG_PAGE, _OGG_HEADER = 65_307, 27
_RIFF_SLACK_BYTES = 1024  # Some programs count the header wrongly.
# A program that writes to a pipe can't go back to the size, and leaves at least this.
_RIFF_UNKNOWN_SIZE = 0x7FFF0000
_DICTAPHONES = {".ds2": "DSS Pro", ".dss": "DSS", ".dvf": "Sony DVF", ".msv": "Sony MSV"}


def decode(path: Path) -> Samples:
    """Decode a file's sound as (channel, sample), with the channels of all its sound tracks."""
    return side_by_side([track for track in decode_tracks(path) if track is not None])


def side_by_side(tracks: Sequence[Samples]) -> Samples:
    """Put tracks that start together into one (channel, sample), with silence after short ones."""
    if len(tracks) == 1:
        return tracks[0]
    longest = max(track.shape[1] for track in tracks)
    return np.concatenate([np.pad(each, ((0, 0), (0, longest - each.shape[1]))) for each in tracks])


def stated_seconds(source: Path | BufferedIOBase) -> float | None:
    """Read a file's length from its header, without decoding. None if it gives none."""
    if not isinstance(source, Path):
        source.seek(0)
    opened = f"file:{source}" if isinstance(source, Path) else cast(BinaryIO, source)
    try:
        with _open(opened, None, {"format_whitelist": _CONTAINERS}) as container:
            return container.duration / av.time_base if container.duration else None
    except (av.FFmpegError, OSError):
        return None


def decode_tracks(path: Path) -> list[Samples | None]:
    """Decode each sound track of a file as (channel, sample), or None if there is no decoder.

    A file without any track that can be decoded is refused.
    """
    try:
        if path.stat().st_size == 0:
            raise InputError("the file is empty")
        if _ends_early(path):
            raise InputError("it is cut short: the file is smaller than it says it is")
        with _open(f"file:{path}", None, {"format_whitelist": _CONTAINERS}) as container:
            return _read(container)
    except av.FFmpegError as error:
        if name := _DICTAPHONES.get(path.suffix.lower()):
            raise InputError(
                f"this {name} dictaphone file can't be decoded; "
                "export it as WAV with the recorder's own software"
            ) from error
        raise InputError(
            "not an audio or video file, or one that is damaged or cut short"
        ) from error
    except OSError as error:
        raise InputError(error.strerror) from error


def decode_stream(pipe: BinaryIO, raw_rate: int | None = None) -> Iterator[Samples]:
    """Yield mono blocks as they arrive. With `raw_rate` the pipe has bare 16-bit mono samples."""
    if raw_rate:
        check_rate(raw_rate)
    # By default FFmpeg would read seconds of sound before it gives out any.
    options = {"probesize": "2048", "analyzeduration": "1"}
    if raw_rate:
        options["sample_rate"] = str(raw_rate)
    else:
        options["format_whitelist"] = _CONTAINERS
    resampler, samples = av.AudioResampler("s16", "mono", SAMPLE_RATE), 0
    try:
        with _open(pipe, "s16le" if raw_rate else None, options) as container:
            if not container.streams.audio:
                raise InputError("no sound in the stream")
            for frame in chain(container.decode(audio=0), [None]):
                for part in resampler.resample(frame):
                    samples += part.samples
                    check_length(samples / SAMPLE_RATE)
                    yield np.frombuffer(part.to_ndarray().tobytes(), np.int16)
    except av.FFmpegError as error:
        raise InputError(
            "the stream is empty, damaged or in no known format", Remedy.GIVE_RATE
        ) from error


def _open(source: str | BinaryIO, format: str | None, options: dict[str, str]) -> InputContainer:
    """Open a container, whatever encoding a recorder gave its title and other tags."""
    # PyAV 18, the last for Python 3.11, refuses a tag that isn't UTF-8 unless told otherwise.
    # Later ones accept it, and have no such argument.
    lenient: dict[str, Any] = {}
    if av.__version__.startswith("18."):
        lenient["metadata_errors"] = "ignore"
    container: InputContainer = av.open(source, "r", format, options, **lenient)
    return container


def _read(container: InputContainer) -> list[Samples | None]:
    if not container.streams.audio:
        raise InputError("this video has no sound" if container.streams.video else "no sound in it")
    streams = [stream for stream in container.streams.audio if stream.codec_context is not None]
    if not streams:
        raise InputError("its sound is in a format that can't be decoded; export it as WAV")
    if len(streams) > MAX_CHANNELS:
        raise InputError(f"it has {len(streams)} sound tracks; the limit is {MAX_CHANNELS}")
    if (channels := max(stream.codec_context.channels for stream in streams)) > MAX_CHANNELS:
        raise InputError(f"it has {channels} channels; the limit is {MAX_CHANNELS}")
    stated = (container.duration or 0) / av.time_base
    check_length(stated)

    timelines = {stream.index: _Timeline(container, stream) for stream in streams}
    reached = 0.0  # Seconds, in any stream: a video may outlast its sound.
    for packet in container.demux():
        if packet.pts is not None and packet.time_base:
            reached = max(reached, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        if packet.stream.index in timelines:
            timelines[packet.stream.index].add(packet)
    tracks = {index: timeline.finish() for index, timeline in timelines.items()}

    # Without a header, which also sets a start time, an MP3's length is only FFmpeg's estimate.
    name = container.format.name
    estimated = name in _NO_STATED_LENGTH or (name == "mp3" and not streams[0].start_time)
    if stated > _LENGTH_SLACK_RATIO * reached + _LENGTH_SLACK_SECONDS and not estimated:
        raise InputError(
            f"it is cut short: it should last {stated:.0f} s but ends at {reached:.0f} s"
        )
    if max(track.shape[1] for track in tracks.values()) < _MIN_SECONDS * SAMPLE_RATE:
        raise InputError("it holds no sound, or is cut short")
    return [tracks.get(stream.index) for stream in container.streams.audio]


class _Timeline:
    """Lays a track's packets out in time, with silence where their timestamps leave a gap."""

    def __init__(self, container: InputContainer, stream: AudioStream) -> None:
        # Only floating-point samples can lie far above full scale.
        is_float = stream.codec_context.name.startswith("pcm_f")
        self._stream, self._layout = stream, stream.codec_context.layout
        self._format, self._type = ("flt", "float32") if is_float else ("s16", "int16")
        self._data = bytearray()
        self._resampler = self._new_resampler()
        self._input_kind: tuple[str, str, int] | None = None
        self._may_jump = bool(container.format.flags & _TIMESTAMPS_MAY_JUMP)
        self._next_time = (container.start_time or 0) / av.time_base
        """The timestamp, in seconds, that the next frame has if it follows without a gap."""
        self._damaged_seconds = 0.0
        """Of the packets since the last one that could be decoded."""

    def _new_resampler(self) -> av.AudioResampler:
        return av.AudioResampler(self._format, self._layout, SAMPLE_RATE)

    def _bytes_per_instant(self) -> int:
        return np.dtype(self._type).itemsize * self._layout.nb_channels

    def _seconds(self) -> float:
        return len(self._data) / self._bytes_per_instant() / SAMPLE_RATE

    def add(self, packet: "av.Packet[Any]") -> None:
        try:
            frames = self._stream.decode(packet)
        except av.InvalidDataError:
            # Padding, a tag between two joined files, or a damaged block.
            self._damaged_seconds += float((packet.duration or 0) * (packet.time_base or 0))
            self._check_damage()
            return
        for frame in frames:
            self._damaged_seconds = 0
            self._move_to(frame)
            kind = (frame.format.name, frame.layout.name, frame.sample_rate)
            if kind != self._input_kind:  # A resampler takes one kind of frame only.
                self._resample(None)
                self._resampler, self._input_kind = self._new_resampler(), kind
            self._resample(frame)
            self._next_time += frame.samples / frame.sample_rate
        check_length(self._seconds())

    def _check_damage(self) -> None:
        if self._damaged_seconds >= _MAX_DAMAGED_SECONDS:
            raise InputError(
                f"its sound is damaged from {self._seconds():.0f} s on, "
                "and lost speech would count as a pause"
            )

    def _move_to(self, frame: av.AudioFrame) -> None:
        gap = 0 if frame.time is None else frame.time - self._next_time
        if abs(gap) < _SHORTEST_GAP_SECONDS:
            return
        self._next_time += gap
        # Where timestamps go back or start anew, the sound simply goes on.
        if gap > 0 and not (self._may_jump and gap > _RESTART_SECONDS):
            check_length(self._seconds() + gap)
            self._data += bytes(round(gap * SAMPLE_RATE) * self._bytes_per_instant())

    def _resample(self, frame: av.AudioFrame | None) -> None:
        for part in self._resampler.resample(frame):
            self._data += part.to_ndarray().tobytes()

    def finish(self) -> Samples:
        """Return all the samples, as (channel, sample)."""
        self._resample(None)
        samples = np.frombuffer(self._data, self._type).reshape(-1, self._layout.nb_channels).T
        return _to_integers(samples) if self._format == "flt" else samples


def _to_integers(samples: NDArray[np.float32]) -> Samples:
    """Convert to 16 bits. Sound above full scale is turned down as a whole, not clipped."""
    np.nan_to_num(samples, copy=False, posinf=0, neginf=0)
    samples *= (FULL_SCALE - 1) / max(samples.max(initial=1), -samples.min(initial=0))
    return np.rint(samples, out=samples).astype(np.int16)


def _ends_early(path: Path) -> bool:
    """Tell whether a WAV or Ogg file is smaller than its own size fields say.

    FFmpeg can't tell, since it takes their length from what is there.
    """
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(12)
        file.seek(max(size - _MAX_OGG_PAGE, 0))
        tail = file.read()
    if head.startswith(b"RIFF"):
        stated = int.from_bytes(head[4:8], "little")
        return size + _RIFF_SLACK_BYTES < stated < _RIFF_UNKNOWN_SIZE
    if head.startswith(b"OggS"):
        page = tail[tail.rfind(b"OggS\0") :]
        if len(page) < _OGG_HEADER:
            return True
        body_start = _OGG_HEADER + page[_OGG_HEADER - 1]
        return len(page) < body_start + sum(page[_OGG_HEADER:body_start])
    return False


def check_rate(rate: int) -> None:
    if rate not in _RATES:
        raise InputError(f"the sample rate must be from {_RATES[0]} to {_RATES[-1]} Hz")


def check_length(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"it is longer than the limit of {MAX_HOURS} hours; split it first")
