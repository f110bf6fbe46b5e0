"""Every measure, once: its name, unit, definition and computation.

The CSV, its data dictionary, the app's help and docs/researcher/measures.md are all made from this.
"""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean

import numpy as np

from clinic.core.lexicon import is_fragment
from clinic.core.signs import Sign
from clinic.core.transcript import RepairKind
from clinic.languages.parts_of_speech import PartOfSpeech
from clinic.measures import content
from clinic.measures.intervals import wilson
from clinic.measures.needs import Need
from clinic.measures.sample import MATTR_WINDOW, Sample
from clinic.measures.silences import SilenceKind as Kind

Value = float | None
Values = dict[str, Value]
_MIN_FOR_SPREAD = 10  # Words.
_SEMITONES_PER_OCTAVE = 12
_TIMED, _TAGGED, _WITH_POS = (Need.WORD_TIMES,), (Need.TAGGER,), (Need.PARTS_OF_SPEECH,)


class MeasureGroup(StrEnum):
    SIZE = "Amount of speech"
    DISFLUENCY = "Disfluency"
    STUTTERING = "Written stuttering"
    WORD_FINDING = "Word-finding"
    LANGUAGE = "Language"
    INTERACTION = "Pauses and turns"
    VOICE = "Voice"
    OTHER_REPAIR = "Repair between speakers"


@dataclass(frozen=True)
class Measure:
    """One column of features.csv: what it means, what it needs and how it is computed."""

    name: str
    label: str
    """Its name in a clinician's words."""
    unit: str
    group: MeasureGroup
    definition: str
    compute: Callable[[Sample], Value]
    needs: tuple[Need, ...] = ()
    """What the transcript and its language must have. Without it, the measure is empty."""
    flucalc: str = ""
    """The nearest column of CLAN's FLUCALC."""
    counted: str = ""
    """For a rate per 100 words, the name of its count. Such a rate has a 95% interval."""

    @property
    def needs_times(self) -> bool:
        return Need.WORD_TIMES in self.needs

    def why_empty(self, lacks: Collection[Need]) -> Need | None:
        """Return the first of its needs that is lacking, as `Conversation.lacks` lists them."""
        return next((need for need in self.needs if need in lacks), None)


def _ratio(part: float, whole: float) -> Value:
    return part / whole if whole else None


def _mean(values: Iterable[float | None]) -> Value:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _spread(values: Sequence[float]) -> Value:
    return float(np.std(values, ddof=1)) if len(values) >= _MIN_FOR_SPREAD else None


def _count(
    name: str,
    label: str,
    definition: str,
    count: Callable[[Sample], int],
    needs: tuple[Need, ...],
    group: MeasureGroup = MeasureGroup.DISFLUENCY,
    flucalc: str = "",
) -> Iterator[Measure]:
    """Define a count, and its rate per 100 words."""

    def rate(sample: Sample) -> Value:
        return _ratio(100 * count(sample), len(sample.words))

    yield Measure(name, label, "count", group, definition, count, needs, flucalc)
    yield Measure(
        f"{name}_per_100_words",
        label,
        "per 100 words",
        group,
        f"The number of `{name}` in every 100 of the speaker's own `words`.",
        rate,
        needs,
        counted=name,
    )


def _repairs(kind: RepairKind) -> Callable[[Sample], int]:
    return lambda sample: sum(repair.kind is kind for repair in sample.repairs)


def _filler(form: str) -> Callable[[Sample], int]:
    return lambda sample: sample.edit_terms(lambda text: sample.language.normalise(text) == form)


def _stuttered(name: str, label: str, definition: str, flucalc: str) -> Iterator[Measure]:
    """Define the count of one kind of written stuttering. `name` is a field of `Stuttering`."""

    def count(sample: Sample) -> int:
        stuttering = sample.language.stuttering
        return sample.total(lambda text: getattr(stuttering(text), name))

    needs = (Need.WRITTEN_STUTTERING,)
    return _count(name, label, definition, count, needs, MeasureGroup.STUTTERING, flucalc)


def _sign(sign: Sign, label: str, definition: str) -> Iterator[Measure]:
    def count(sample: Sample) -> int:
        return sample.conversation.count(sign, sample.speaker)

    return _count(
        sign.value, label, definition, count, (Need.WORD_LISTS,), MeasureGroup.WORD_FINDING
    )


def _pos_share(name: str, words: str, is_counted: Callable[[PartOfSpeech], bool]) -> Measure:
    """Define the share of one part of speech. A contraction counts as its first part."""

    def share(sample: Sample) -> Value:
        words = sample.tagged_words
        return _ratio(int(words.are(is_counted).sum()), len(words))

    label, definition = f"{name.title()}s", f"{words}, as a share of the fluent words."
    return Measure(
        f"{name}_share", label, "share", MeasureGroup.LANGUAGE, definition, share, _WITH_POS
    )


def _idea_density(sample: Sample) -> Value:
    words = sample.tagged_words
    return _ratio(content.count_propositions(words), len(words))


def _content_word_share(sample: Sample) -> Value:
    words = sample.tagged_words
    return _ratio(content.count_content_words(words), len(words))


def _timed(
    name: str, label: str, unit: str, definition: str, compute: Callable[[Sample], Value]
) -> Measure:
    """Define a measure of pauses or pace, which needs word times."""
    return Measure(name, label, unit, MeasureGroup.INTERACTION, definition, compute, _TIMED)


def _of_turns(
    name: str, label: str, unit: str, definition: str, compute: Callable[[Sample], Value]
) -> Measure:
    """Define a measure for which the turns' times are enough."""
    needs = (Need.TURN_TIMES,)
    return Measure(name, label, unit, MeasureGroup.INTERACTION, definition, compute, needs)


def _pauses(kind: Kind, definition: str) -> Iterator[Measure]:
    name, label = kind.value.replace(" ", "_"), kind.value.capitalize()
    yield from _count(
        f"{name}s",
        f"{label}s",
        definition,
        lambda s: len(s.lengths(kind)),
        _TIMED,
        MeasureGroup.INTERACTION,
        "part of #_Pauses",
    )
    yield _timed(
        f"{name}_time_ratio",
        f"{label} time",
        "ratio",
        f"The time spent in {kind.value}s, divided by the speaker's own speaking time.",
        lambda s: _ratio(sum(s.lengths(kind)), s.speaking_seconds),
    )


def _between_turns(kind: Kind, definition: str) -> Iterator[Measure]:
    name, label = kind.value.replace(" ", "_"), kind.value.capitalize()
    yield _of_turns(f"{name}s", f"{label}s", "count", definition, lambda s: len(s.lengths(kind)))
    yield _of_turns(
        f"{name}s_per_turn",
        f"{label}s",
        "per turn",
        f"The number of `{name}s` divided by the number of the speaker's own `turns`.",
        lambda s: _ratio(len(s.lengths(kind)), len(s.turns)),
    )
    yield _of_turns(
        f"{name}_mean_seconds",
        f"{label} length",
        "seconds",
        f"The mean length of the speaker's `{name}s`. It is empty if there are none.",
        lambda s: _mean(s.lengths(kind)),
    )


def _in_conversation(kind: Kind) -> Iterator[Measure]:
    yield _of_turns(
        f"conversation_{kind}s_per_minute",
        f"All {kind}s",
        "per minute",
        f"Everyone's {kind}s, divided by the minutes from the first word to the last.",
        lambda s: _ratio(len(s.conversation.lengths(kind)), s.conversation.minutes),
    )
    yield _of_turns(
        f"conversation_{kind}_mean_seconds",
        f"Length of all {kind}s",
        "seconds",
        f"The mean length of everyone's {kind}s. It is empty if there are none.",
        lambda s: _mean(s.conversation.lengths(kind)),
    )


def _overlaps(sample: Sample) -> Value:
    overlaps = sum(each.overlaps for each in sample.conversation.timelines)
    return (
        _ratio(overlaps, sample.conversation.minutes) if sample.transcript.shows_overlap else None
    )


def _speaker_changes(sample: Sample) -> Value:
    changes = sum(len(each.turns) - 1 for each in sample.conversation.timelines)
    return _ratio(changes, sample.conversation.minutes)


def _phonation(sample: Sample) -> Value:
    share = _ratio(sample.speaking_seconds, sample.seconds_with_pauses)
    return None if share is None else math.asin(math.sqrt(share))


def _surprisal(sample: Sample) -> Value:
    bits = sample.transcript.surprisal
    return _mean([bits[i] for i in sample.fluent.tolist()]) if bits else None


def _pitch_spread(sample: Sample) -> Value:
    words = sample.transcript.words
    pitches = [pitch for i in sample.words if (pitch := words[i].pitch_hz)]
    return _spread([_SEMITONES_PER_OCTAVE * math.log2(pitch) for pitch in pitches])


def _loudness_spread(sample: Sample) -> Value:
    words = sample.transcript.words
    return _spread([level for i in sample.words if (level := words[i].level_db) is not None])


# fmt: off
MEASURES: dict[str, Measure] = {measure.name: measure for measure in (
    Measure("words", "Words", "count", MeasureGroup.SIZE,
            "All the words that the speaker said, including fillers, cut-off words and words "
            'that were taken back. "Um, the, the sh- shop" has five.',
            lambda s: len(s.words), flucalc="mor_Words"),
    *_count("utterances", "Utterances", "Sentence-like units, as the tagger divides them.",
            lambda s: s.utterances, _TAGGED, MeasureGroup.SIZE, flucalc="mor_Utts"),
    *_count("edit_terms", "Fillers and asides",
            'The words of filled pauses, and of asides such as "I mean" or "you know". "Um, you '
            'know" counts as three.',
            lambda s: sum(s.edit_runs), _TAGGED),
    *_count("filled_pauses", "Filled pauses",
            '"Uh" and "um" in any spelling, unless you reject them. They are edit terms too.',
            lambda s: s.edit_terms(s.language.may_be_filled_pause), (Need.FILLERS,),
            flucalc="#_Filled_pauses"),
    *_count("repairs", "All self-repairs", "Repeats, substitutions and deletes together.",
            lambda s: len(s.repairs), _TAGGED),
    *_count("repeats", "Repetitions",
            'Repairs that say the same thing again, as in "I, I went" or "sh- she". "I, I, I" '
            "counts as two.",
            _repairs(RepairKind.REPEAT), (Need.REPEATS,),
            flucalc="#_WWR-RU + #_Phrase_repetitions"),
    *_count("substitutions", "Revisions",
            'Repairs that change the words, as in "on Monday, on Tuesday".',
            _repairs(RepairKind.SUBSTITUTION), _TAGGED,
            flucalc="#_Word_revisions + #_Phrase_revisions"),
    *_count("deletes", "False starts",
            'Repairs that drop the words and put nothing in their place, as in "it was, we '
            'left".',
            _repairs(RepairKind.DELETE), _TAGGED),
    Measure("repairs_per_utterance", "Self-repairs", "per utterance", MeasureGroup.DISFLUENCY,
            "The number of `repairs` divided by the number of `utterances`.",
            lambda s: _ratio(len(s.repairs), s.utterances), _TAGGED),
    *_count("uhs", '"Uh"', 'Filled pauses without an m: "uh", "er", "ah", "eh".',
            _filler("uh"), (Need.UH_AND_UM,)),
    *_count("ums", '"Um"', 'Filled pauses with an m: "um", "erm".',
            _filler("um"), (Need.UH_AND_UM,)),
    *_count("fragments", "Cut-off words", 'Words written with a final hyphen, as in "sh-".',
            lambda s: s.total(is_fragment), (), flucalc="#_Phonological_fragment"),
    Measure("reparandum_mean_words", "Words taken back", "words", MeasureGroup.DISFLUENCY,
            'The mean number of words that a repair takes back, without edit terms. "On Monday, '
            'um, on Tuesday" takes back two.',
            lambda s: _mean(len(repair.reparandum) for repair in s.repairs), _TAGGED),
    *_stuttered("part_word_repetitions", "Part-word repetitions",
                'Sounds said again within a word: "b-b-bus" or "↫b-b↫bus" is one.', "#_PWR"),
    *_stuttered("part_word_repetition_units", "Repeated sounds",
                'The extra times that those sounds were said: "b-b-bus" has two.', "#_PWR-RU"),
    *_stuttered("prolongations", "Prolongations",
                'Sounds that were drawn out: "s:even", "s:::even" or "ssseven" is one.',
                "#_Prolongation"),
    *_stuttered("blocks", "Blocks", 'Blocks before a sound, written as in "≠bus".', "#_Block"),
    *_stuttered("broken_words", "Broken words", 'Pauses within a word, written as in "rhi^no".',
                "#_Broken_word"),
    *_sign(Sign.WORD_SEARCH, "Word searches",
           'Phrases such as "what do you call it", "I can\'t think of the name" or '
           '"it begins with B".'),
    *_sign(Sign.EMPTY_WORD, "Empty words",
           '"Thing", "stuff", "something", "somebody", "whatsit" and the like.'),
    *_sign(Sign.DONT_KNOW, '"I don\'t know"',
           '"I don\'t know", "I can\'t remember" and the like, where they open a reply or make up '
           "a whole sentence."),
    *_sign(Sign.REPEATED_QUESTION, "Repeated questions",
           "Questions about something that the speaker has asked about before. Asking three "
           "times when the bus leaves counts as two."),
    *_sign(Sign.ANSWERED_BY_ANOTHER, "Answered by another",
           "Questions to the patient that a companion answered, either before the patient did or "
           "after the patient gave no answer."),
    *_sign(Sign.WORD_SUPPLIED, "Words supplied",
           "Times that someone else briefly offered a word that this speaker was searching for "
           'or had left out, as in "It\'s in the, the..." "Oven."'),
    Measure("utterance_mean_words", "Utterance length", "words", MeasureGroup.LANGUAGE,
            "The mean number of fluent words in an utterance. Fluent words are all but fillers, "
            "asides, cut-off words and words that were taken back.",
            lambda s: _ratio(len(s.fluent), s.utterances), _TAGGED),
    Measure("mattr", "Lexical diversity", "share", MeasureGroup.LANGUAGE,
            f"The mean share of different words in every run of {MATTR_WINDOW} fluent words (the "
            "moving-average type-token ratio). It is empty with fewer words.",
            Sample.mattr, _TAGGED),
    Measure("idea_density", "Idea density", "share", MeasureGroup.LANGUAGE,
            "The share of fluent words that express a proposition: verbs, adjectives, adverbs, "
            "prepositions, conjunctions and determiners, but not articles or auxiliaries.",
            _idea_density, _WITH_POS),
    Measure("content_word_share", "Content words", "share", MeasureGroup.LANGUAGE,
            "The share of fluent words that are nouns, main verbs, adjectives or adverbs.",
            _content_word_share, _WITH_POS),
    _pos_share("noun", "Nouns and names", content.is_noun),
    _pos_share("verb", "Verbs, with auxiliaries and modals", content.is_verb_or_modal),
    _pos_share("pronoun", "Personal and possessive pronouns", content.is_personal_pronoun),
    _pos_share("adjective", "Adjectives", content.is_adjective),
    _pos_share("adverb", "Adverbs other than question words", content.is_adverb),
    Measure("surprisal_mean_bits", "Word surprisal", "bits", MeasureGroup.LANGUAGE,
            "How unexpected the fluent words are to the tagger's language model, on average.",
            _surprisal, (Need.TAGGER, Need.LANGUAGE_MODEL)),
    Measure("turns", "Turns", "count", MeasureGroup.SIZE,
            'Times that the speaker took the floor. An "mhm" while someone else is talking is '
            "not a turn.",
            lambda s: len(s.turns)),
    Measure("words_per_turn", "Turn length", "words", MeasureGroup.INTERACTION,
            "The mean number of words in the speaker's turns.",
            lambda s: _mean(len(turn.words) for turn in s.turns)),
    Measure("speaking_seconds", "Speaking time", "seconds", MeasureGroup.SIZE,
            "The time taken by the speaker's words, their unintelligible speech, and the breaks "
            "of under 0.5 s between them.",
            lambda s: s.speaking_seconds, _TIMED),
    *_pauses(Kind.SHORT_PAUSE,
             "Silences of 0.5 s to under 1.5 s within the speaker's turn. A silence after their "
             "word search or unfinished utterance counts too, whoever ends it."),
    *_pauses(Kind.LONG_PAUSE,
             "Silences of 1.5 s or more within the speaker's turn. A silence after their word "
             "search or unfinished utterance counts too, whoever ends it."),
    *_between_turns(Kind.GAP,
                    "Silences of 0.5 s or more between turns, before this speaker takes over or "
                    "after a question to them. Pauses, lapses and attributable silences are not "
                    "gaps."),
    *_between_turns(Kind.LAPSE,
                    "Silences of 3 s or more after a finished statement, when nobody owes an "
                    "answer. A lapse belongs to the speaker who takes over, or to a clinician "
                    "who goes on."),
    *_between_turns(Kind.ATTRIBUTABLE,
                    "Silences of 1.5 s or more in which this speaker was expected to speak, but "
                    "which someone else ends. They follow a question, or an answer in a fluency "
                    "test."),
    Measure("syllables_per_minute", "Speech rate", "syllables per minute", MeasureGroup.INTERACTION,
            "Syllables divided by the speaker's speaking time and pauses together. They are "
            "counted by a pronouncing dictionary, or from the spelling of a word that it lacks.",
            lambda s: _ratio(60 * s.total(s.language.syllables), s.seconds_with_pauses),
            (Need.WORD_TIMES, Need.SYLLABLES)),
    _timed("words_per_pause", "Words per pause", "words",
           "The number of `words` divided by the number of short and long pauses. It is empty if "
           "there are no pauses.",
           lambda s: _ratio(len(s.words), len(s.pauses))),
    _timed("words_per_speaking_second", "Articulation rate", "words per second",
           "The number of `words` divided by `speaking_seconds`, so pauses don't lower it.",
           lambda s: _ratio(len(s.words), s.speaking_seconds)),
    _timed("phonation_rate", "Phonation rate", "radians",
           "The share of the speaker's time that is speech and not pauses, given as the arcsine "
           "of its square root.",
           _phonation),
    _of_turns("floor_share", "Share of talk", "share",
              "The speaker's share of everyone's speaking time. If only the turns are timed, "
              "that includes the pauses within them.",
              lambda s: _ratio(s.speaking_seconds, s.conversation.speaking_seconds())),
    *_in_conversation(Kind.GAP),
    *_in_conversation(Kind.LAPSE),
    _of_turns("conversation_overlaps_per_minute", "Overlaps", "per minute",
              "How often anyone starts to speak over someone else, for 0.1 s or more. It is "
              "empty if the speakers shared one microphone.", _overlaps),
    _of_turns("conversation_speaker_changes_per_minute", "Speaker changes", "per minute",
              "How often the turn passes to another speaker, from the first word to the last.",
              _speaker_changes),
    Measure("pitch_sd_semitones", "Pitch variation", "semitones", MeasureGroup.VOICE,
            "How much the pitch varies from word to word, as the standard deviation of the "
            "voiced words' median pitches.",
            _pitch_spread, (Need.RECORDING,)),
    Measure("loudness_sd_db", "Loudness variation", "dB", MeasureGroup.VOICE,
            "How much the loudness varies from word to word, as the standard deviation of their "
            "levels.", _loudness_spread, (Need.RECORDING,)),
    *_count(Sign.CLARIFICATION_REQUEST.value, "Requests for clarification",
            'Turns that ask for what was just said to be repeated, explained or confirmed: '
            '"Pardon?", "The what?", "On Tuesdays?", "You mean at night?"',
            lambda s: s.conversation.count(Sign.CLARIFICATION_REQUEST, s.speaker),
            (Need.CLARIFICATION_MODEL,),
            MeasureGroup.OTHER_REPAIR),
)}
# fmt: on

RATES = tuple(measure.name for measure in MEASURES.values() if measure.counted)
VALUE_NAMES = (*MEASURES, *(f"{name}_{end}" for name in RATES for end in ("low", "high")))
"""The keys of what `measure` returns."""


def is_newer(column: str) -> bool:
    """Say whether a column belongs to a measure that release 0.2.0 lacked."""
    return column.startswith(Sign.CLARIFICATION_REQUEST)


def measure(sample: Sample) -> Values:
    """Compute every measure, and each rate's interval as `<name>_low` and `<name>_high`."""
    lacks = sample.conversation.lacks
    values: Values = {
        name: None if each.why_empty(lacks) else each.compute(sample)
        for name, each in MEASURES.items()
    }
    # Edit terms come in runs, so they vary more than independent words would.
    runs = sample.edit_runs
    clumping = {"edit_terms": _ratio(sum(n * n for n in runs), sum(runs)) or 1}
    for name in RATES:
        rate, words = values[name], len(sample.words) / clumping.get(MEASURES[name].counted, 1)
        if rate is None:
            values[f"{name}_low"] = values[f"{name}_high"] = None
        else:
            low, high = wilson(min(rate / 100, 1), words)
            values[f"{name}_low"], values[f"{name}_high"] = 100 * low, 100 * high
    return {name: value and round(value, 4) for name, value in values.items()}
