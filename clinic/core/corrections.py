"""The kinds of change that a user makes to an analysis, as codes with their wording."""

from enum import StrEnum


class Correction(StrEnum):
    """What a user did, without any of the speech. Analyses store these values."""

    TAGS_ACCEPTED = "tags_accepted"
    TAGS_ADDED = "tags_added"
    TAGS_REJECTED = "tags_rejected"
    UTTERANCE_END_SET = "utterance_end_set"
    LEFT_OUT = "left_out"
    PUT_BACK = "put_back"
    FINDING_ADDED = "finding_added"
    FINDING_REJECTED = "finding_rejected"
    TASK_NAMED = "task_named"
    TASKS_CONFIRMED = "tasks_confirmed"
    """Only corrections that were made in release 0.2.0 have this code."""
    ANSWER_MARKED = "answer_marked"
    TEST_ADDED = "test_added"
    TEST_CHANGED = "test_changed"
    TEST_STATED = "test_stated"
    TEST_REMOVED = "test_removed"
    WORD_MARKED = "word_marked"
    UNIT_GRANTED = "unit_granted"
    UNIT_TAKEN_AWAY = "unit_taken_away"
    SCORE_TYPED = "score_typed"
    SCORE_CONFIRMED = "score_confirmed"
    TESTS_CARRIED = "tests_carried"
    COMMENT = "comment"
    NAMES_MARKED = "names_marked"
    COUNTED_FROM_TAGGER = "counted_from_tagger"
    COUNTED_FROM_MARKS = "counted_from_marks"
    ROLES_SET = "roles_set"
    COUNT_CONFIRMED = "count_confirmed"
    COUNT_GIVEN = "count_given"
    """Releases 0.1.0 and 0.2.0 stored this statement among the corrections."""
    WORDS_CHANGED = "words_changed"
    WORDS_MOVED = "words_moved"
    SPEAKER_RENAMED = "speaker_renamed"
    SPEAKERS_MERGED = "speakers_merged"
    OTHER = "other"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Correction.TAGS_ACCEPTED: "tags accepted",
    Correction.TAGS_ADDED: "tags added",
    Correction.TAGS_REJECTED: "tags rejected",
    Correction.UTTERANCE_END_SET: "end of an utterance changed",
    Correction.LEFT_OUT: "stretch left out",
    Correction.PUT_BACK: "stretch put back",
    Correction.FINDING_ADDED: "finding added",
    Correction.FINDING_REJECTED: "finding rejected",
    Correction.TASK_NAMED: "task named",
    Correction.TASKS_CONFIRMED: "tasks confirmed",
    Correction.ANSWER_MARKED: "fluency answer marked",
    Correction.TEST_ADDED: "test added",
    Correction.TEST_CHANGED: "test changed",
    Correction.TEST_STATED: "test confirmed",
    Correction.TEST_REMOVED: "test removed",
    Correction.WORD_MARKED: "word-list answer marked",
    Correction.UNIT_GRANTED: "unit granted",
    Correction.UNIT_TAKEN_AWAY: "unit taken away",
    Correction.SCORE_TYPED: "score typed",
    Correction.SCORE_CONFIRMED: "score confirmed",
    Correction.TESTS_CARRIED: "tests carried over",
    Correction.COMMENT: "comment written",
    Correction.NAMES_MARKED: "names for sharing changed",
    Correction.COUNTED_FROM_TAGGER: "counted from the tagger",
    Correction.COUNTED_FROM_MARKS: "counted from the marks",
    Correction.ROLES_SET: "roles set",
    Correction.COUNT_CONFIRMED: "number of speakers confirmed",
    Correction.COUNT_GIVEN: "number of speakers given",
    Correction.WORDS_CHANGED: "words changed",
    Correction.WORDS_MOVED: "words moved to another speaker",
    Correction.SPEAKER_RENAMED: "speaker renamed",
    Correction.SPEAKERS_MERGED: "speakers merged",
    Correction.OTHER: "other change",
}
