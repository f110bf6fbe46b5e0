"""The form that adds or changes a test: what it offers, what it starts with, and saving it."""

from collections.abc import Sequence
from dataclasses import replace

from clinic.core.administrations import Test, TestKind
from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.scores import KIND_LABELS, ScoredTest, test_label
from clinic.core.times import clock
from clinic.core.transcript import Transcript
from clinic.core.turns import positions_of_turns
from clinic.pipeline.corrections.editor import Editor
from clinic.scoring.marking.categories import category_names
from clinic.scoring.marking.rules import rule_sets
from clinic.scoring.norms import NO_NORMS, norms_offered
from clinic.scoring.recall.pictures import shipped_pictures
from clinic.sheets.values import SEXES, read_time
from clinic.ui.editing import Message

_TURN_WORDS = 8  # Enough to know a turn by.
_CUES = {
    TestKind.LETTER: ["F", "A", "S"],
    TestKind.WORD_LIST: ["trial 1", "trial 2", "trial 3", "delayed"],
    TestKind.STORY: ["immediate", "delayed"],
}


def has_times(transcript: Transcript) -> bool:
    return any(word.around for word in transcript.words)


def list_choices(analysis: Analysis) -> Message:
    """Return what the form offers. It has turns only where the visit has no times."""
    transcript = analysis.transcript
    cues = _CUES | {
        TestKind.CATEGORY: category_names(),
        TestKind.PICTURE: [picture.cue for picture in shipped_pictures()],
    }
    kinds = {
        kind: {
            "label": label,
            "cues": cues.get(kind, []),
            "rules": {name: own.label for name, own in rule_sets().items() if kind in own.kinds},
        }
        for kind, label in KIND_LABELS.items()
    }
    battery = analysis.battery.tests if analysis.battery else ()
    return {
        "kinds": kinds,
        "battery": [{"label": test_label(test), **_test_boxes(test)} for test in battery],
        "turns": None if has_times(transcript) else _list_turns(transcript),
        "sexes": sorted(SEXES),
    }


def fill_form(analysis: Analysis, scored: ScoredTest) -> Message:
    """Return the text of each of the form's boxes for a test, and the norms that it can have."""
    transcript = analysis.transcript
    if has_times(transcript):
        times = scored.start, scored.end, scored.clock_start
        start, end, clock_start = ("" if time is None else clock(time) for time in times)
    else:
        edges = scored.first, scored.last, scored.clock_from
        start, end, clock_start = (_turn_at(transcript, position) for position in edges)
    own_norms = analysis.battery.norms if analysis.battery else ()
    offered = norms_offered(scored.test, own_norms)
    return {
        "boxes": _test_boxes(scored.test) | {"from": start, "to": end, "clock": clock_start},
        "norms": [*offered, NO_NORMS] if offered else [],
    }


def save_test(editor: Editor, analysis: Analysis, request: Message) -> Analysis:
    """Add the test that the form describes, or change the one with the request's key.

    A box that the user left alone keeps its exact value, though it shows whole seconds or turns.
    """
    boxes, transcript = request["boxes"], analysis.transcript
    old = next((each for each in analysis.scores if each.key == request["key"]), None)
    changed = {name for name, text in boxes.items() if text != request["seen"].get(name)}
    test = _read_test(boxes, _choose_base(analysis, old, boxes["battery"]))

    positions: Sequence[int]
    if boxes["place"] == "selection":
        if request["selection"] is None:
            raise InputError("select the test's words in the transcript first")
        first, last = request["selection"]
        positions = range(first, last + 1)
    else:
        positions = _read_span(transcript, boxes, changed, old)

    clock_start = clock_from = None
    if "clock" in changed and boxes["clock"].strip():
        if has_times(transcript):
            clock_start = read_time(boxes["clock"])
        else:
            clock_from = max(_words_of_turn(transcript, boxes["clock"])[0], positions[0])
    elif "clock" in changed and old:
        raise InputError("say when the clock starts")
    if request["key"] is None:
        return editor.add_test(test, positions, clock_start=clock_start)
    return editor.change_test(
        request["key"],
        test=test,
        positions=positions,
        clock_start=clock_start,
        clock_from=clock_from,
    )


def _test_boxes(test: Test) -> dict[str, str]:
    return {
        "kind": test.kind,
        "cue": test.cue,
        "name": test.name,
        "seconds": f"{test.seconds:g}" if test.seconds else "",
        "rules": test.rules,
        "norms": test.norms,
        "items": "\n".join(test.items),
    }


def _choose_base(analysis: Analysis, old: ScoredTest | None, battery_place: str) -> Test | None:
    """Return the test that the form was filled from, which may have more than the form shows."""
    if battery_place and analysis.battery:
        return analysis.battery.tests[int(battery_place)]
    return old.test if old else None


def _read_test(boxes: Message, base: Test | None) -> Test:
    kind = TestKind(boxes["kind"])
    if kind is TestKind.OTHER and not (boxes["name"].strip() or boxes["cue"].strip()):
        raise InputError("give the test a name")
    text = boxes["items"]
    # A word list is often typed on one line. A story's units may have commas of their own.
    items = (text.replace(",", "\n") if kind is TestKind.WORD_LIST else text).splitlines()
    test = Test(
        kind,
        cue=boxes["cue"],
        name=boxes["name"],
        seconds=read_time(boxes["seconds"]),
        rules=boxes["rules"],
        norms=boxes["norms"],
        items=tuple(items),
    )
    if base and (base.kind, base.cue) == (test.kind, test.cue):
        return replace(test, reliable_change=base.reliable_change)
    return test


def _read_span(
    transcript: Transcript, boxes: Message, changed: set[str], old: ScoredTest | None
) -> range:
    """Return the words between the form's From and To."""
    moved = [name for name in ("from", "to") if old is None or name in changed]
    if not all(boxes[name].strip() for name in moved):
        raise InputError("say where the test starts and where it ends")
    first, last = (old.first, old.last) if old else (0, 0)
    if has_times(transcript):
        if "from" in moved:
            after = transcript.between(read_time(boxes["from"]) or 0, None)
            first = min(after, default=len(transcript.words))
        if "to" in moved:
            last = max(transcript.between(0, read_time(boxes["to"])), default=-1)
    else:
        if "from" in moved:
            first = _words_of_turn(transcript, boxes["from"])[0]
        if "to" in moved:
            last = _words_of_turn(transcript, boxes["to"])[-1]
    if last < first:
        raise InputError("nobody speaks between that start and that end")
    return range(first, last + 1)


def _list_turns(transcript: Transcript) -> list[str]:
    labels = []
    for number, (speaker, positions) in enumerate(transcript.turns(), 1):
        opening = " ".join(transcript.words[i].text for i in positions[:_TURN_WORDS])
        labels.append(f"{number}. {speaker}: {opening}")
    return labels


def _turn_at(transcript: Transcript, position: int | None) -> str:
    """Return the number of the turn that has this word, as the form's text."""
    turns = enumerate(transcript.turns(), 1)
    return next((str(number) for number, (_, own) in turns if position in own), "")


def _words_of_turn(transcript: Transcript, number: str) -> range:
    return positions_of_turns(transcript, int(number), int(number))
