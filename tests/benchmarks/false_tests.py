"""Count the tests proposed in real conversations that have none, and that the model never saw.

python -m tests.benchmarks.false_tests DATA_DIR WORK_DIR
"""

import sys
from collections import Counter
from pathlib import Path

from clinic.core.transcript import Role, Transcript, Word
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.finding.proposal import propose_administrations
from clinic.tagging.tagger import Tagger
from models.instructions.talk import FOLDS, read_real_talk


def main(data: Path, work: Path) -> None:
    tagger, roles = Tagger.load(), {role.value: role for role in Role}
    for name, talks in read_real_talk(data, work / "talk.json").items():
        proposed: Counter[str] = Counter()
        for talk in talks[::FOLDS]:
            words = tuple(Word(text, role.value) for role, turn in talk for text in turn.split())
            dialogue = Dialogue(tagger.tag_transcript(Transcript(words)), roles)
            for proposal in propose_administrations(dialogue):
                sureness = "sure" if proposal.is_sure else "unsure"
                proposed[f"{sureness} {proposal.administration.test.kind}"] += 1
        print(f"{name}: {len(talks[::FOLDS])} conversations; proposed: {dict(proposed)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
