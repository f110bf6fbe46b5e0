"""The `clinic tag` command, which tags words from standard input as they come."""

import argparse
import json
import sys
from typing import TYPE_CHECKING, Any

from clinic.cli.arguments import Commands, add_decoding, add_language, add_tagger
from clinic.core.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Iterator

    from clinic.tagging.tagger import TagChange, TagStream

_MAX_LINE = 10_000_000  # Characters.


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "tag",
        help="tag words from standard input as they come",
        description="Reads one speaker's words and writes a JSON line of tag changes for each. "
        'A line holds words, or one of {"word": "uh", "start": 1.2, "end": 1.4}, {"rollback": 2}, '
        '{"finish": true} and {"reset": true}.',
    )
    add_tagger(parser)
    add_decoding(parser)
    add_language(parser, "the tagger's")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    stream = _open_stream(arguments)
    for number, line in enumerate(iter(lambda: sys.stdin.buffer.readline(_MAX_LINE), b""), 1):
        try:
            for event, changes in _apply_line(stream, line.decode("utf-8-sig", "replace").strip()):
                described = [_describe_change(stream, change) for change in changes]
                print(
                    json.dumps(event | {"changes": described, "settled": stream.settled}),
                    flush=True,
                )
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
        except (ValueError, TypeError, KeyError, RecursionError):
            raise InputError(
                f"line {number}: not a word, rollback, finish or reset in JSON"
            ) from None


def _open_stream(arguments: argparse.Namespace) -> "TagStream":
    from clinic.languages import get_language
    from clinic.pipeline.live.transcript import load_stream_tagger
    from clinic.tagging.tagger import Tagger

    if arguments.language:
        language = get_language(arguments.language)
        return load_stream_tagger(language, arguments.tagger, arguments.decoding).stream()
    return Tagger.load(arguments.tagger, arguments.decoding).stream()


def _apply_line(
    stream: "TagStream", line: str
) -> "Iterator[tuple[dict[str, Any], list[TagChange]]]":
    from clinic.core.lexicon import is_word

    if not line.startswith("{"):
        for word in filter(is_word, line.split()):
            yield {"word": word}, stream.add(word)
        return
    event = json.loads(line)
    if "rollback" in event:
        yield event, stream.rollback(int(event["rollback"]))
    elif event.get("reset"):
        yield event, stream.rollback(len(stream.tokens))
    elif event.get("finish"):
        yield event, stream.finish()
    else:
        start, end = (None if event.get(k) is None else float(event[k]) for k in ("start", "end"))
        yield event, stream.add(str(event["word"]), start, end, int(event.get("others", 0)))


def _describe_change(stream: "TagStream", change: "TagChange") -> dict[str, Any]:
    if change.tags is None:
        return {"position": change.position, "removed": True}
    return {
        "position": change.position,
        "word": stream.tokens[change.position].text,
        "disfluency": change.tags.disfluency,
        "utterance": change.tags.utterance,
        "pos": change.tags.pos,
    }
