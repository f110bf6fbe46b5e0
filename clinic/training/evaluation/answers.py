"""Score a tagger on single turns, each of which either holds a correction or is fluent."""

from collections.abc import Sequence

from clinic.tagging.features import Token
from clinic.training.corpora.disfl_qa import QuestionPair
from clinic.training.corpora.labels import LabelledSide
from clinic.training.evaluation.counts import Metrics, ratio
from clinic.training.evaluation.tags import TagSource, score_tags


def score_answers(tagger: TagSource, answers: Sequence[LabelledSide]) -> Metrics:
    """Measure the share of corrections that are found, and of fluent answers that get a repair.

    A correction is found if the tagger takes back the last word of its reparandum, and exactly
    so if it takes back the whole reparandum and nothing else.
    """
    found = [tagger.tag(answer.tokens) for answer in answers]
    hits, exact, marked = [], [], []
    for answer, tags in zip(answers, found, strict=True):
        ours = LabelledSide.of(answer.name, answer.tokens, tags).repairs
        if answer.repairs:
            taken_back = {position for repair in ours for position in repair.reparandum}
            hits.append(all(repair.reparandum[-1] in taken_back for repair in answer.repairs))
            exact.append([r.reparandum for r in ours] == [r.reparandum for r in answer.repairs])
        else:
            marked.append(bool(ours))
    return {
        "corrections": len(hits),
        "found": ratio(sum(hits), len(hits)),
        "found_exactly": ratio(sum(exact), len(exact)),
        "fluent_answers": len(marked),
        "marked": ratio(sum(marked), len(marked)),
        "F_e": score_tags(answers, found)["F_e"],
    }


def score_questions(tagger: TagSource, pairs: Sequence[QuestionPair]) -> Metrics:
    """Measure the shares of Disfl-QA's disfluent and original questions that get a repair."""

    def has_repair(words: Sequence[str]) -> bool:
        return any(tags.reach for tags in tagger.tag([Token(word) for word in words]))

    return {
        "pairs": len(pairs),
        "disfluent_marked": ratio(sum(has_repair(pair.disfluent) for pair in pairs), len(pairs)),
        "original_marked": ratio(sum(has_repair(pair.original) for pair in pairs), len(pairs)),
    }
