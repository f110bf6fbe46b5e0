"""What a clinician reads for a mark, its reason, a doubt and each detail of a score."""

from clinic.core.administrations import Doubt, Mark, Reason

MARK_LABELS = {
    Mark.CORRECT: "Correct",
    Mark.REPEAT: "Repeat",
    Mark.INTRUSION: "Error",
    Mark.NO_ANSWER: "Not counted",
}
REASON_LABELS = {
    Reason.VALID: "a valid answer",
    Reason.BY_PERSON: "marked by a person",
    Reason.SOUNDS_THE_SAME: "sounds the same as a valid answer",
    Reason.NEAR_MISS: "close to a valid answer",
    Reason.UNCHECKED: "on none of clinic's lists",
    Reason.UNKNOWN_WORD: "not a known word",
    Reason.SAID_BEFORE: "said before",
    Reason.OTHER_FORM: "another form of an earlier answer",
    Reason.NOT_IN_CATEGORY: "not in the category",
    Reason.OTHER_INITIAL: "begins with another letter",
    Reason.BREAKS_A_RULE: "against the test's rules",
    Reason.NAME: "a name",
    Reason.NUMBER: "a number",
    Reason.MYTHICAL: "mythical",
    Reason.KIND_BESIDE_MEMBER: "the general kind of another answer",
    Reason.SUPPLIED: "someone else said it first",
    Reason.MENTIONED: "part of an anecdote or a question",
    Reason.REMARK: "a remark",
    Reason.DISFLUENCY: "a hesitation",
    Reason.LATE: "after the time was up",
    Reason.LEFT_OUT: "left out of the analysis",
    Reason.BEFORE_START: "before the test began",
    Reason.TAKEN_BACK: "taken back",
    Reason.NOT_ON_LIST: "not on the list",
    Reason.OTHER_LIST: "from an earlier list",
    Reason.VERBATIM: "in the story's own words",
    Reason.PARAPHRASE: "in other words",
    Reason.NOT_RECALLED: "not said",
}
DOUBT_LABELS = {
    Doubt.ANSWER_OR_REMARK: "Some words may be an answer, two answers, or only talk.",
    Doubt.UNKNOWN_WORD: "An answer may be a regional word, a name, or no word at all.",
    Doubt.UNCHECKED: "An answer is on none of clinic's lists for this category.",
    Doubt.MISHEARD: "A word may have been misheard.",
    Doubt.UNINTELLIGIBLE: "Some of the patient's speech could not be made out.",
    Doubt.PARAPHRASE: "What was said may or may not mean one of the story's units.",
    Doubt.CUT_SHORT: "The test was ended before its time was up.",
    Doubt.TIME_LIMIT: "The times don't show whether an answer came within the limit.",
}
DETAILS = {
    "clusters": "Runs of two or more answers from one subcategory, or that begin or end alike.",
    "mean_cluster_size": "The mean length of a run, counted from its second answer.",
    "switches": "Moves from one run to the next, where a lone answer is a run too.",
    "first_answer_s": "Seconds from the start of the clock to the first correct answer.",
    **{
        f"correct_quarter_{n}": f"Correct answers in quarter {n} of the time limit."
        for n in (1, 2, 3, 4)
    },
    "decay": "How many fewer correct answers each quarter has than the last, by a straight line.",
    "possible": "The words of the list, or the units of the story or the picture.",
    "primacy": "The share recalled of the first quarter of a word list.",
    "recency": "The share recalled of its last quarter.",
    "verbatim": "A story's units that were recalled in its own words.",
    "paraphrased": "A story's units that were recalled in other words.",
}
"""The names and definitions of all that a test can have in its score's `details`."""
