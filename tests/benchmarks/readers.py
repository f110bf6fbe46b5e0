"""The Speech Accent Archive's readers, each alone: speakers found, and word errors by age.

Its argument is the accents/ folder. A reader's own slips count as errors.
"""

import csv
import sys
from collections import Counter, defaultdict
from pathlib import Path

import clinic
from clinic.core.errors import InputError
from clinic.core.transcript import Word
from clinic.training.corpora.recordings import ReferenceTranscript
from clinic.training.evaluation.speech import SpeechScore, score_speech

# The archive's elicitation paragraph (Weinberger, George Mason University; CC BY-NC-SA).
PARAGRAPH = """Please call Stella. Ask her to bring these things with her from the store: six spoons
of fresh snow peas, five thick slabs of blue cheese, and maybe a snack for her brother Bob. We also
need a small plastic snake and a big toy frog for the kids. She can scoop these things into three
red bags, and we will go meet her Wednesday at the train station."""


def band(age: float) -> str:
    if age < 40:
        return "under 40"
    return "40 to 59" if age < 60 else "60 or over"


if __name__ == "__main__":
    folder, reference = (
        Path(sys.argv[1]),
        ReferenceTranscript([Word(text) for text in PARAGRAPH.split()]),
    )
    outcomes, scores = Counter[str](), defaultdict(list)
    for row in csv.DictReader((folder / "labels.csv").read_text().splitlines()):
        try:
            analysis = clinic.analyze(folder / f"{row['recording']}.opus")
        except InputError:
            outcomes.update(refused=1)
            continue
        outcomes.update(
            one_speaker=len(analysis.speakers) == 1,
            in_doubt=analysis.count_doubtful,
            partly_another_language=bool(analysis.left_out),
        )
        scores[band(float(row["age"]))].append(score_speech(reference, analysis.transcript))
    print(dict(outcomes))
    for name, own in scores.items():
        print(f"{name}: {len(own)} readers, WER {sum(own, SpeechScore()).figures()['WER']:.3f}")
