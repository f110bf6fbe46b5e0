"""A cleaned transcript, for reading.

The tagger can be sure and wrong: it may take "No, you've not read me" for words taken back. So on
its word alone, nothing is dropped that could change the meaning.
"""

from clinic.core.analysis import Analysis
from clinic.core.layers import LayerName
from clinic.core.lexicon import is_fragment, is_unintelligible, is_word
from clinic.core.transcript import Repair, RepairKind
from clinic.core.version import Version
from clinic.formats.export_notes import note

SURE_PROBABILITY = 0.8
"""From this probability on, the first saying of a tagger's exact repeat is dropped."""


def write(analysis: Analysis) -> bytes:
    transcript, dropped = analysis.transcript, _dropped(analysis.version)
    task_at = {task.positions[0]: task.name for task in analysis.tasks}
    # Without a colon, a remark is taken for nobody's turn if the file is analysed again.
    lines = [f"Cleaned transcript, not verbatim. {note(analysis)}".replace(":", ",")]
    last_speaker = None
    for position, word in enumerate(transcript.words):
        if position in task_at:
            lines.append(f"[Task {task_at[position]}]".replace(":", ","))
            last_speaker = None
        if position in dropped or not (is_word(word.text) or is_unintelligible(word.text)):
            continue
        text = transcript.language.without_stuttering(word.text)
        if word.speaker == last_speaker:
            lines[-1] = lines[-1][:-1] + transcript.language.join([lines[-1][-1], text])
        else:
            lines.append(f"{word.speaker}: {text[:1].upper()}{text[1:]}")
            last_speaker = word.speaker
    return ("\n\n".join(lines) + "\n").encode()


def _dropped(version: Version) -> set[int]:
    """Find the filled pauses, fragments, exact repeats and all that a person marked."""
    transcript = version.transcript
    by_transcriber = version.counted_from is LayerName.TRANSCRIBER
    dropped = set()
    for position, (word, tags) in enumerate(zip(transcript.words, transcript.tags, strict=True)):
        by_person = by_transcriber or position in version.checked
        is_filler = tags.edit_term and (
            by_person or transcript.language.may_be_filled_pause(word.text)
        )
        if is_filler or is_fragment(word.text):
            dropped.add(position)
    for repair in transcript.repairs:
        if repair.onset in version.repairs_by_person:
            dropped.update(repair.reparandum, repair.interregnum)
        elif _is_sure_repeat(repair):
            dropped.update(repair.reparandum)
    return dropped


def _is_sure_repeat(repair: Repair) -> bool:
    # A tagger that was never calibrated gives no probability.
    is_likely = repair.probability is None or repair.probability >= SURE_PROBABILITY
    return repair.kind is RepairKind.REPEAT and is_likely
