"""Why a comparison or a model gave what it gave: codes to store, and the sentence for each.

A code's value is its name in lower case. Files hold these values, so never rename one.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto

from clinic.core.method import Method
from clinic.core.plurals import counted


class Cause(StrEnum):
    """The kinds of explanation. `_SENTENCES` shows what each means, and the values it takes."""

    # The reference screen.
    SPEAKER_IN_DOUBT = auto()
    TOO_FEW_WORDS = auto()
    TIDIED = auto()
    NO_REFERENCE = auto()
    OTHER_LANGUAGE = auto()
    OTHER_SOURCE = auto()
    COUNTED_FROM_MARKS = auto()
    OTHER_TAGGER = auto()
    OTHER_RECOGNISER = auto()
    METHOD_NOT_RECORDED = auto()
    ALLOWS_FOR = auto()
    LATER_VISIT = auto()
    # The change between two visits.
    NO_THRESHOLD = auto()
    VISITS_DIFFER_IN_LANGUAGE = auto()
    VISITS_DIFFER_IN_SOURCE = auto()
    VISITS_DIFFER_IN_RECOGNISER = auto()
    VISITS_DIFFER_IN_TAGGER = auto()
    VISIT_TIDIED = auto()
    VISIT_TOO_SHORT = auto()
    # A model that gives no answer.
    AT_CHANCE = auto()
    NEEDS_TASK = auto()
    NEEDS_ANALYSIS = auto()
    NEEDS_RECORDING = auto()
    NEEDS_WORDS = auto()
    NEEDS_MORE_WORDS = auto()
    NEEDS_FEATURES = auto()
    PATIENT_IN_DOUBT = auto()
    TRAINED_ON_CLINICIANS = auto()
    FAR_FROM_TRAINING = auto()
    TRAINED_ON_OTHER_LANGUAGE = auto()
    TRAINED_ON_OTHER_METHOD = auto()
    TRAINED_ON_OTHER_RECOGNISER = auto()
    TRAINED_WITH_TIMES = auto()
    TRAINED_WITHOUT_TIMES = auto()
    # A label or a recording without a partner.
    NO_LABEL = auto()
    EMPTY_LABEL = auto()
    NO_SUCH_RECORDING = auto()
    NO_SUCH_PATIENT = auto()
    NO_SUCH_VISIT = auto()
    NO_SUCH_SPEAKER = auto()
    NAMES_NOBODY = auto()
    SEVERAL_RECORDINGS = auto()
    SEVERAL_VISITS = auto()
    SEVERAL_SPEAKERS = auto()
    REPEATED_LABELS = auto()
    # A row or a feature that training leaves out.
    LACKS_TASK = auto()
    LACKS_TARGET = auto()
    LACKS_FEATURE = auto()
    LACKS_SOUND = auto()
    LACKS_WORDS = auto()
    LACKS_EXAMINER = auto()
    NEITHER_CLASS = auto()
    ROLES_UNCONFIRMED = auto()
    ROW_TOO_SHORT = auto()
    RARE_FEATURE = auto()
    ALSO_IN_TRAINING = auto()
    # What training assumed.
    COLUMNS_TAKEN = auto()
    CELLS_LEFT_EMPTY = auto()
    COLUMNS_AS_COVARIATES = auto()
    COLUMNS_NOT_USED = auto()
    PEOPLE_FROM_NAMES = auto()
    PEOPLE_FROM_PITT_NAMES = auto()
    PEOPLE_UNKNOWN = auto()
    WORDS_ALONE = auto()


class Allowance(StrEnum):
    """What a reference screen can allow for. These are the values of `Cause.ALLOWS_FOR`."""

    AGE = auto()
    SEX = auto()
    RECOGNITION = auto()


class RowChange(StrEnum):
    """What may have become of a row since a model was trained on it."""

    CORRECTED = auto()
    DELETED = auto()
    RELABELLED = auto()
    RECODED = auto()
    OTHER_DETAILS = auto()


_NO_SOUND = "has no sound: it is a transcript, or its recording has been moved or changed"
# {0} and {1} are an explanation's values, and {all} is all of them with commas between.
_SENTENCES = {
    Cause.SPEAKER_IN_DOUBT: "It is not sure which words are the patient's.",
    Cause.TOO_FEW_WORDS: "A comparison needs {0} words of connected speech.",
    Cause.TIDIED: "The transcript has hardly a filler or a repeat from anyone, so it seems tidied.",
    Cause.NO_REFERENCE: "There is no reference group for this language.",
    Cause.OTHER_LANGUAGE: "This speech and the reference group's are in different languages.",
    Cause.OTHER_SOURCE: "This speech was {0}, and the reference group's was {1}.",
    Cause.COUNTED_FROM_MARKS: (
        "These counts come from the transcriber's marks, so the reference group's can't be "
        "compared."
    ),
    Cause.OTHER_TAGGER: (
        "These counts come from another tagger, so the reference group's can't be compared."
    ),
    Cause.OTHER_RECOGNISER: (
        "This speech and the reference group's were transcribed by different recognisers."
    ),
    Cause.METHOD_NOT_RECORDED: (
        "The reference group doesn't record how it was measured; make it again."
    ),
    Cause.ALLOWS_FOR: "The comparison allows for {0}.",
    Cause.LATER_VISIT: "It is a later visit.",
    Cause.NO_THRESHOLD: "no threshold is known",
    Cause.VISITS_DIFFER_IN_LANGUAGE: "the visits were in different languages",
    Cause.VISITS_DIFFER_IN_SOURCE: "one visit was typed and the other transcribed automatically",
    Cause.VISITS_DIFFER_IN_RECOGNISER: "the visits were transcribed by different recognisers",
    Cause.VISITS_DIFFER_IN_TAGGER: "the visits were not counted by the same tagger",
    Cause.VISIT_TIDIED: "a transcript seems tidied",
    Cause.VISIT_TOO_SHORT: "under {0} words",
    Cause.AT_CHANCE: "in validation it did no better than chance",
    Cause.NEEDS_TASK: "it needs one task {0} in the visit",
    Cause.NEEDS_ANALYSIS: "it needs the words themselves, and not only a table",
    Cause.NEEDS_RECORDING: "it needs the recording",
    Cause.NEEDS_WORDS: "it needs the words",
    Cause.NEEDS_MORE_WORDS: "too little speech: it needs {0} words",
    Cause.NEEDS_FEATURES: "missing features: {all}",
    Cause.PATIENT_IN_DOUBT: "it is not sure who the patient is",
    Cause.TRAINED_ON_CLINICIANS: "it was trained on clinicians' speech",
    Cause.FAR_FROM_TRAINING: "far outside the training data in {all}",
    Cause.TRAINED_ON_OTHER_LANGUAGE: "it was trained on speech in another language",
    Cause.TRAINED_ON_OTHER_METHOD: "it was trained on {0}, not on {1}",
    Cause.TRAINED_ON_OTHER_RECOGNISER: "it was trained on words from another recogniser",
    Cause.TRAINED_WITH_TIMES: "it was trained on speech with word times",
    Cause.TRAINED_WITHOUT_TIMES: "it was trained on speech without word times",
    Cause.NO_LABEL: "no label",
    Cause.EMPTY_LABEL: "its label is empty",
    Cause.NO_SUCH_RECORDING: "no such recording",
    Cause.NO_SUCH_PATIENT: "no visit has this patient code",
    Cause.NO_SUCH_VISIT: "no visit has this patient code and the date {0}",
    Cause.NO_SUCH_SPEAKER: "no {0} in it",
    Cause.NAMES_NOBODY: "a row names neither a recording nor a patient",
    Cause.SEVERAL_RECORDINGS: "fits several recordings",
    Cause.SEVERAL_VISITS: (
        "has several visits that this row may mean; give the recording or a clear date"
    ),
    Cause.SEVERAL_SPEAKERS: "more than one {0} in it; name the speaker",
    Cause.REPEATED_LABELS: "{0} with just their patient's label",
    Cause.LACKS_TASK: "has no task {0}, or has several",
    Cause.LACKS_TARGET: "has no {0}",
    Cause.LACKS_FEATURE: "lacks {0}",
    Cause.LACKS_SOUND: _NO_SOUND,
    Cause.LACKS_WORDS: "has no words",
    Cause.LACKS_EXAMINER: "has no examiner, so it is not known who the clinician is",
    Cause.NEITHER_CLASS: "{0} is in neither class",
    Cause.ROLES_UNCONFIRMED: "it is not sure who the patient is; confirm the roles",
    Cause.ROW_TOO_SHORT: "fewer than {0} words",
    Cause.RARE_FEATURE: "most rows lack this feature",
    Cause.ALSO_IN_TRAINING: "this person or recording is in the training set too",
    Cause.COLUMNS_TAKEN: "{0} gave {1}",
    Cause.CELLS_LEFT_EMPTY: "{0} has cells that were left empty: {1}",
    Cause.COLUMNS_AS_COVARIATES: "kept as covariates, which the model itself doesn't see: {0}",
    Cause.COLUMNS_NOT_USED: "not used: {0}",
    Cause.PEOPLE_FROM_NAMES: "the names gave the people of {0}",
    Cause.PEOPLE_FROM_PITT_NAMES: "{0} grouped by their Pitt file names, <person>-<visit>",
    Cause.PEOPLE_UNKNOWN: (
        "{0} of the {1} rows have no person's code, and each counts as a different person; if "
        "anyone came twice, give the codes, or the results are too good"
    ),
    Cause.WORDS_ALONE: f"only the words were used, since the usual row {_NO_SOUND}",
}
# Where the only value is a count, the singular and the plural that follow it.
_COUNTED = {
    Cause.REPEATED_LABELS: ("other speaker", "other speakers"),
    Cause.PEOPLE_FROM_NAMES: ("recording", "recordings"),
    Cause.PEOPLE_FROM_PITT_NAMES: ("row was", "rows were"),
}
_ALLOWANCES: dict[str, str] = {
    Allowance.AGE: "age",
    Allowance.SEX: "sex",
    Allowance.RECOGNITION: "automatic recognition",
}
_ROW_CHANGES = {
    RowChange.CORRECTED: "corrected",
    RowChange.DELETED: "deleted",
    RowChange.RELABELLED: "relabelled",
    RowChange.RECODED: "with another patient code",
    RowChange.OTHER_DETAILS: "with other covariates or dates",
}


@dataclass(frozen=True)
class Explanation:
    """A cause with the numbers and names that belong to it. `str` gives the sentence."""

    code: Cause
    values: tuple[str | int | Method, ...] = ()
    about: str = ""
    """The recording, patient code or feature that it concerns, where it is one line of a list."""

    def __str__(self) -> str:
        values = self._values_in_words()
        sentence = _SENTENCES[self.code].format(*values, all=", ".join(values))
        return f"{self.about}: {sentence}" if self.about else sentence

    def _values_in_words(self) -> list[str]:
        values = [str(value) for value in self.values]
        if self.code in _COUNTED:
            return [counted(int(values[0]), *_COUNTED[self.code])]
        if self.code is Cause.ALLOWS_FOR:
            *first, last = (_ALLOWANCES[value] for value in values)
            return [f"{', '.join(first)} and {last}" if first else last]
        if self.code is Cause.TRAINED_ON_OTHER_METHOD:  # The model's methods, then the row's.
            return [" and ".join(values[:-1]), values[-1]]
        if self.code is Cause.COLUMNS_TAKEN:  # A file, then pairs of a field and its column.
            pairs = zip(values[1::2], values[2::2], strict=False)
            return [values[0], ", ".join(f'the {what} from "{column}"' for what, column in pairs)]
        return values


@dataclass(frozen=True)
class ChangedRows:
    """How many of a model's training or test rows have changed, and in which ways."""

    total: int
    counts: Mapping[RowChange, int]

    def __str__(self) -> str:
        kinds = (kind for kind in RowChange if kind in self.counts)
        changes = ", ".join(f"{self.counts[kind]} {_ROW_CHANGES[kind]}" for kind in kinds)
        return f"{changes}, of {self.total}"


@dataclass(frozen=True)
class Staleness:
    """Why a model is out of date. `str` gives the warning."""

    training: ChangedRows | None = None
    test: ChangedRows | None = None
    is_unchecked: bool = False
    """True if the files that it was made from could not be read."""

    def __str__(self) -> str:
        if self.is_unchecked:
            return "The files that it was made from can't all be read, so it may be out of date."
        sentences = [
            f"Its {kind} rows have changed since it was trained: {changed}."
            for kind, changed in (("training", self.training), ("test", self.test))
            if changed
        ]
        return " ".join([*sentences, "Train it again."])
