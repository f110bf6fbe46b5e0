"""Builds the shared copy of an analysis, field by field.

Nothing here copies a record and then cleans it. Each is built anew from the fields that are named
below, so a field that is added later stays behind until someone names it here. Numbers and codes
are taken as they are. Every text goes through the `Wording`, the `Labels` or the key.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from clinic.core.administrations import Answer, Test
from clinic.core.analysis import Analysis, Speaker
from clinic.core.facts import Fact
from clinic.core.given_tests import GivenTest
from clinic.core.layers import Layer, UserLayer
from clinic.core.lexicon import normalise
from clinic.core.score_wording import DETAILS
from clinic.core.scores import Percentile, ScoredTest, ScoreTotal
from clinic.core.sharing import SharedCopy
from clinic.core.transcript import Role, Span, Tags, Transcript, Word
from clinic.core.version import Version
from clinic.core.visit import Visit
from clinic.measures.catalogue import VALUE_NAMES
from clinic.scoring.sections import Sections
from clinic.sharing.finding.search import name_parts
from clinic.sharing.labels import Labels
from clinic.sharing.methods import (
    copy_prediction,
    copy_provenance,
    copy_reference,
    copy_replacement,
    copy_screen,
)
from clinic.sharing.plain import is_role_word
from clinic.sharing.wording import Wording

_Value = TypeVar("_Value")
_WORD = re.compile(r"\w+")
_PART_OF_SPEECH = re.compile(r"[A-Z$]{0,12}")
# As "Patient's wife", "PAR2", "P" or "Speaker B". Any other letter alone is an initial.
_NUMBERED_ROLE = re.compile(
    r"((speaker[ _]?)?[a-z]|[a-z]{2,}(['’]s)?([ _-][a-z]{2,})*)?[ _-]?(0?\d)?", re.IGNORECASE
)


@dataclass(frozen=True)
class Copier:
    """Makes one visit's shared copy."""

    original: Analysis
    wording: Wording
    labels: Labels

    def copy(self, recording: str, visit: Visit, sound_file: str = "") -> Analysis:
        """Return the copy under its pseudonym, with details that are already fit to share."""
        original, labels = self.original, self.labels
        return Analysis(
            recording=recording,
            version=self._copy_version(),
            speakers=tuple(map(self._copy_speaker, original.speakers)),
            reference=copy_reference(original.reference, labels),
            provenance=copy_provenance(original.provenance, labels, sound_file),
            visit=visit,
            earlier_corrections=original.correction_codes,
            replacements=tuple(
                filter(None, (copy_replacement(each, labels) for each in original.replacements))
            ),
            scores=tuple(map(self._copy_score, original.scores)),
            totals=tuple(map(self._copy_total, original.totals)),
        )

    @cached_property
    def _speaker_names(self) -> dict[str, str]:
        """Each speaker's shared name: their own if it is one such as "Doctor", or else a role."""
        speech, roles = self.original.version.speech, self.original.roles
        names = dict.fromkeys(word.speaker for word in speech.words)
        names |= dict.fromkeys(span.speaker for span in speech.unintelligible)
        shared = {name: name for name in names if self._is_only_a_role(name)}
        for name in (name for name in names if name not in shared):
            has_role = roles.get(name, Role.OTHER) is not Role.OTHER and not self.original.in_doubt
            wanted = [roles[name].title()] if has_role else []
            wanted += [f"Speaker {number}" for number in range(1, len(names) + 1)]
            taken = {each.casefold() for each in shared.values()}
            shared[name] = next(each for each in wanted if each.casefold() not in taken)
        return shared

    def _is_only_a_role(self, name: str) -> bool:
        code = self.original.visit.patient.casefold()
        has_code = any(map(str.isdigit, code)) and code in name.casefold()
        if has_code or name == "Pat" or not _NUMBERED_ROLE.fullmatch(name):
            return False
        return all(map(is_role_word, name_parts(name)))

    def _copy_span(self, span: Span) -> Span:
        return Span(span.start, span.end, self._speaker_names.get(span.speaker, ""))

    def _copy_speech(self) -> Transcript:
        speech = self.original.version.speech
        words = tuple(
            Word(
                text=text,
                speaker=self._speaker_names[word.speaker],
                start=word.start,
                end=word.end,
                passage=word.passage and self._copy_span(word.passage),
                pitch_hz=word.pitch_hz,
                level_db=word.level_db,
                id=position,
            )
            for position, (word, text) in enumerate(
                zip(speech.words, self.wording.texts, strict=True)
            )
        )
        unintelligible = tuple(map(self._copy_span, speech.unintelligible))
        return Transcript(words, unintelligible, speech.shows_overlap, language=speech.language)

    def _copy_version(self) -> Version:
        """Copy the latest version as a first one, so that no earlier word or name goes along."""
        version, speech = self.original.version, self._copy_speech()
        counted = {**version.tags_by_layer, version.counted_from: version.transcript.tags}
        tags = {name: tuple(map(_copy_tags, own)) for name, own in counted.items()}
        surprisal = version.transcript.surprisal
        copy = Version(
            speech=speech,
            layers={name: Layer.of(speech, own, surprisal) for name, own in tags.items()},
            roles={self._speaker_names[name]: role for name, role in version.roles.items()},
            facts=tuple(
                Fact(
                    each.topic, each.standing, each.probability, self._own(each.subject), each.doubt
                )
                for each in version.facts
            ),
            counted_from=version.counted_from,
            user=UserLayer(settled=version.checked),
            left_out_ids=version.left_out,
            stretch_names={
                position: self.labels.clean("task", name)
                for name, positions in version.named_stretches
                for position in positions
            },
            comment=self.wording.comment,
            shared=self._keep_figures(),
            shared_tags=tags[version.counted_from],
        )
        return copy.with_tests(map(self._copy_given_test, version.tests))

    def _keep_figures(self) -> SharedCopy:
        """Work out, from the real words, the figures that an analysis doesn't store."""
        original, names = self.original, self._speaker_names
        return SharedCopy(
            has_words=self.wording.has_words,
            task_measures=tuple(
                {
                    names[speaker.name]: section.measures(speaker.name)
                    for speaker in original.speakers
                    if speaker.role is Role.PATIENT or speaker.name in section.speakers
                }
                for section in Sections.of(original.version).parts
            ),
            agreement={names[name]: original.agreement(name) for name in original.roles},
            finding_verdicts=tuple(original.version.finding_verdicts),
        )

    def _copy_speaker(self, speaker: Speaker) -> Speaker:
        return Speaker(
            name=self._speaker_names[speaker.name],
            role=speaker.role,
            measures={name: speaker.measures.get(name) for name in VALUE_NAMES},
            screen=copy_screen(speaker.screen, self.labels),
            prediction=speaker.prediction and copy_prediction(speaker.prediction, self.labels),
        )

    def _own(self, text: str) -> str:
        return self.labels.clinics_own(text)

    def _copy_test(self, test: Test) -> Test:
        clean = self.labels.clean
        return Test(
            kind=test.kind,
            cue=clean("cue", test.cue),
            name=clean("test", test.name),
            seconds=test.seconds,
            rules=self._own(test.rules),
            norms=clean("norms", test.norms),
            items=tuple(clean("item", item) for item in test.items),
            reliable_change=test.reliable_change,
        )

    def _copy_given_test(self, given: GivenTest) -> GivenTest:
        at = self.original.version.speech.positions
        return GivenTest(
            key=given.key,
            test=self._copy_test(given.test),
            first=at[given.first],
            last=at[given.last],
            standing=given.standing,
            probability=given.probability,
            instruction_end=None if given.instruction_end is None else at[given.instruction_end],
            clock_start=given.clock_start,
            clock_stop=given.clock_stop,
            own_name=self.labels.clean("task", given.own_name),
            typed=given.typed,
        )

    def _copy_score(self, score: ScoredTest) -> ScoredTest:
        return ScoredTest(
            key=score.key,
            number=score.number,
            test=self._copy_test(score.test),
            first=score.first,
            last=score.last,
            start=score.start,
            end=score.end,
            clock_start=score.clock_start,
            clock_from=score.clock_from,
            standing=score.standing,
            probability=score.probability,
            answers=tuple(self._copy_answer(each, score) for each in score.answers),
            correct=score.correct,
            no_score=score.no_score,
            doubts=score.doubts,
            rules=self._own(score.rules),
            rules_label=self._own(score.rules_label) or self._own(score.rules),
            details=_only(score.details, DETAILS),
            is_confirmed=score.is_confirmed,
            percentile=self._copy_percentile(score.percentile),
            no_percentile=score.no_percentile,
        )

    def _copy_answer(self, answer: Answer, score: ScoredTest) -> Answer:
        """Copy an answer, with no text but that of its shared words or of the test's own items."""
        texts = [self.wording.texts[position] for position in answer.positions]
        shared = {part for text in texts for part in _WORD.findall(f"{text} {normalise(text)}")}
        is_replaced = not self.wording.replaced.isdisjoint(answer.positions)

        def was_shared(text: str) -> bool:
            return not is_replaced and shared.issuperset(_WORD.findall(text))

        if is_replaced and not (score.has_units or score.test.items):
            counts_as = ""
        elif was_shared(answer.counts_as):
            counts_as = answer.counts_as
        else:
            counts_as = self.labels.clean("item", answer.counts_as)
        return Answer(
            positions=tuple(answer.positions),
            text=answer.text if was_shared(answer.text) else " ".join(texts),
            mark=answer.mark,
            reason=answer.reason,
            seconds=answer.seconds,
            counts_as=counts_as,
            doubt=answer.doubt,
        )

    def _copy_total(self, total: ScoreTotal) -> ScoreTotal:
        return ScoreTotal(
            test=self._copy_test(total.test),
            correct=total.correct,
            numbers=total.numbers,
            is_confirmed=total.is_confirmed,
            percentile=self._copy_percentile(total.percentile),
            no_percentile=total.no_percentile,
        )

    def _copy_percentile(self, percentile: Percentile | None) -> Percentile | None:
        if percentile is None:
            return None
        return Percentile(
            value=percentile.value,
            z=percentile.z,
            expected=percentile.expected,
            norms=self.labels.clean("norms", percentile.norms),
            source=self.labels.clean("source", percentile.source),
        )


def _copy_tags(tags: Tags) -> Tags:
    return Tags(
        pos=tags.pos if _PART_OF_SPEECH.fullmatch(tags.pos) else "",
        edit_term=tags.edit_term,
        reach=tags.reach,
        in_repair=tags.in_repair,
        closes=tags.closes,
        starts_utterance=tags.starts_utterance,
        ends_utterance=tags.ends_utterance,
        probability=tags.probability,
    )


def _only(values: Mapping[str, _Value], names: Mapping[str, str]) -> dict[str, _Value]:
    return {name: value for name, value in values.items() if name in names}
