"""Release 0.2.0's marking of animal and letter fluency."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from clinic.core.administrations import Mark
from clinic.core.lexicon import is_fragment
from clinic.core.tasks import TaskKind
from clinic.core.transcript import Role
from clinic.dialogue.sentences import Dialogue, Sentence
from clinic.languages import ENGLISH
from clinic.scoring.release_0_2_0.animals import MAX_NAME_WORDS, animal_named
from clinic.scoring.release_0_2_0.words import FUNCTION_WORDS, NUMBER_WORDS, REPLIES, stem

SECONDS, BIN_SECONDS = 60, 15
_MIN_TRIAL_ANSWERS = 2

# These may stand between answers, and make no remark of them.
_LINKS = frozenset("a an the and or then also plus some oh well eh em ooh hmm mm".split())
_SMALL_WORDS = FUNCTION_WORDS | REPLIES
_REMARK_WORDS = (
    _SMALL_WORDS
    | _LINKS
    | frozenset(
        """already animal animals anything aye blank course dear done enough gone god goodness gosh
    go going got hard know lor lord mean more next nothing obviously one ones please remember said
    say see sorry stuck sure thing things think time wait word words doctor""".split()
    )
)
_MENTION = re.compile(r"\bi('ve)? (already |just )?(say|said|had|done)\b|\bsaid (that|it)\b")
_MIN_QUESTION_WORDS = 3  # "Zebra?" is an answer, and "Do birds count?" is none.
_DESCRIPTIONS = frozenset(
    "big little small wild baby black white brown red grey gray pet young old giant".split()
)
_CLAUSE_END = re.compile(r"[,.;:?!—…]\W*$")


class ReleasedAnswer(NamedTuple):
    positions: Sequence[int]
    text: str
    mark: Mark
    seconds: float | None
    """From the start of its minute. None without word times."""
    by_person: bool = False

    @property
    def is_late(self) -> bool:
        return self.seconds is not None and self.seconds >= SECONDS


@dataclass(frozen=True)
class FluencyScore:
    answers: Sequence[ReleasedAnswer]
    letters: str = ""
    """In letter fluency, that of each trial."""

    def by_quarter(self, mark: Mark) -> list[int] | None:
        """Count the answers in each 15 s, summed over trials. None without word times."""
        times = [answer.seconds for answer in self.answers if answer.mark is mark]
        if any(answer.seconds is None for answer in self.answers) or not self.answers:
            return None
        bins = SECONDS // BIN_SECONDS
        quarters = Counter(min(int(time or 0) // BIN_SECONDS, bins - 1) for time in times)
        return [quarters[n] for n in range(bins)]


class _Item(NamedTuple):
    """What a speaker said in a list, before it is marked."""

    positions: Sequence[int]
    identity: str
    """The same for a repeat."""
    fits: bool
    is_remark: bool = False
    """It is only talked about, as in "Did I say dog?"."""


def score_fluency(
    dialogue: Dialogue,
    sentences: Sequence[Sentence],
    kind: TaskKind,
    speaker: str,
    users_marks: Mapping[int, Mark],
) -> FluencyScore:
    """Mark one speaker's answers. `users_marks` are by an answer's first position."""
    answers: list[ReleasedAnswer] = []
    trials = _letter_trials(dialogue, sentences, speaker) if kind is TaskKind.LETTER else []
    for letter, own in trials or [("", list(sentences))]:
        spoken = [sentence for sentence in own if sentence.speaker == speaker]
        items = list(
            letter_items(dialogue, spoken, letter) if letter else animal_items(dialogue, spoken)
        )
        items = _from_the_first_answer(dialogue, items)
        answers += _marked(dialogue, items, _start(dialogue, own, items), users_marks)
    return FluencyScore(answers, "".join(letter for letter, _ in trials).upper())


def _from_the_first_answer(dialogue: Dialogue, items: list[_Item]) -> list[_Item]:
    """Drop the "Understood" of an earlier turn, which would pass for an intrusion."""
    words = dialogue.transcript.words
    first = next((item.positions[0] for item in items if item.fits and not item.is_remark), 0)
    while first and words[first - 1].speaker == words[first].speaker:
        first -= 1
    return [item for item in items if item.positions[0] >= first]


def _start(
    dialogue: Dialogue, sentences: Sequence[Sentence], items: Sequence[_Item]
) -> float | None:
    """Find when the minute began: as the examiner last fell silent before the first answer."""
    first = next((item.positions[0] for item in items if not item.is_remark), None)
    if first is None or not dialogue.transcript.has_word_times:
        return None
    words, speaker = dialogue.transcript.words, dialogue.transcript.words[first].speaker
    prompts = [
        each.last
        for each in sentences
        if each.last < first and each.speaker != speaker
        if dialogue.roles.get(each.speaker) is Role.CLINICIAN and not _is_encouragement(each)
    ]
    return words[prompts[-1]].end if prompts else words[first].start


def _is_encouragement(sentence: Sentence) -> bool:
    """Say whether this is said to someone who is silent. The minute is running by then."""
    return bool(re.search(r"take your time|seconds left|keep (going|trying)|still", sentence.text))


def _marked(
    dialogue: Dialogue, items: Sequence[_Item], start: float | None, users_marks: Mapping[int, Mark]
) -> Iterator[ReleasedAnswer]:
    words, seen = dialogue.transcript.words, set[str]()
    for item in items:
        first = item.positions[0]
        said_at = words[first].around
        seconds = None if start is None or said_at is None else max(said_at.start - start, 0)
        mark = Mark.CORRECT
        if item.is_remark or (seconds or 0) >= SECONDS:
            mark = Mark.NO_ANSWER
        elif not item.fits:
            mark = Mark.INTRUSION
        elif item.identity in seen:
            mark = Mark.REPEAT
        mark = users_marks.get(first, mark)
        if mark in (Mark.CORRECT, Mark.REPEAT):
            seen.add(item.identity)
        text = " ".join(ENGLISH.normalise(words[i].text) for i in item.positions)
        yield ReleasedAnswer(item.positions, text, mark, seconds, first in users_marks)


def _clauses(dialogue: Dialogue, sentences: Sequence[Sentence]) -> Iterator[tuple[list[int], bool]]:
    """Yield the positions of each clause, and whether they only mention a word.

    Without punctuation a list is one run of words, however the tagger divides it.
    """
    words = dialogue.transcript.words
    if not dialogue.is_punctuated:
        spoken = [i for each in sentences for i in each.positions if not is_fragment(words[i].text)]
        yield spoken, False
        return
    for sentence in sentences:
        clause: list[int] = []
        for position in range(sentence.positions[0], sentence.last + 1) if sentence.words else ():
            if position in sentence.positions and not is_fragment(words[position].text):
                clause.append(position)
            if clause and (_CLAUSE_END.search(words[position].text) or position == sentence.last):
                asks = "?" in words[position].text and len(clause) >= _MIN_QUESTION_WORDS
                yield clause, asks or bool(_MENTION.search(_text(dialogue, clause)))
                clause = []


def _text(dialogue: Dialogue, positions: Sequence[int]) -> str:
    return " ".join(ENGLISH.normalise(dialogue.transcript.words[i].text) for i in positions)


def animal_items(dialogue: Dialogue, sentences: Sequence[Sentence]) -> Iterator[_Item]:
    """Yield each animal, and each other word that stands in the list as an answer would."""
    for clause, is_mention in _clauses(dialogue, sentences):
        plain = _text(dialogue, clause).split()
        spans = list(_animal_spans(plain, joins_animals=dialogue.is_punctuated))
        edges = [0, *(edge for first, stop, _ in spans for edge in (first, stop)), len(plain)]
        for n, (first, stop) in enumerate(zip(edges[::2], edges[1::2], strict=True)):
            between = plain[first:stop]
            is_named_next = n < len(spans)
            # In a punctuated list, words before an animal describe it or talk about it.
            if not (is_mention or (dialogue.is_punctuated and spans)):
                yield from _intrusions(dialogue, clause[first:stop], between)
            if is_named_next:
                start, end, name = spans[n]
                mentioned = is_mention or bool(_MENTION.search(" ".join(between[-4:])))
                yield _Item(clause[start:end], name, fits=True, is_remark=mentioned)


def _animal_spans(words: Sequence[str], *, joins_animals: bool) -> Iterator[tuple[int, int, str]]:
    """Yield the start, the stop and the animal of each longest name.

    Without commas to go by, "tiger shark" and "horse fly" are taken for two animals each.
    """
    first = 0
    while first < len(words):
        alone = None if words[first] in _REMARK_WORDS else animal_named(words[first : first + 1])
        for stop in range(min(first + MAX_NAME_WORDS, len(words)), first, -1):
            name = animal_named(words[first:stop]) if stop > first + 1 else alone
            is_two = stop > first + 1 and alone and animal_named(words[first + 1 : stop])
            if name and (joins_animals or not is_two):
                yield first, stop, name
                first = stop - 1
                break
        first += 1


def _intrusions(
    dialogue: Dialogue, positions: Sequence[int], words: Sequence[str]
) -> Iterator[_Item]:
    """Yield the words between two answers, unless they are a remark."""
    named = [(i, w) for i, w in zip(positions, words, strict=True) if w not in _LINKS]
    named = [(i, word) for i, word in named if word not in _DESCRIPTIONS]
    if not named or any(word in _REMARK_WORDS for _, word in named):
        return
    if not dialogue.is_punctuated:
        yield from (_Item([position], word, fits=False) for position, word in named)
    elif len(named) < MAX_NAME_WORDS:
        yield _Item([position for position, _ in named], named[-1][1], fits=False)


def letter_items(dialogue: Dialogue, sentences: Sequence[Sentence], letter: str) -> Iterator[_Item]:
    """Yield each word that stands as an answer. A name or a number is an intrusion."""
    words = dialogue.transcript.words

    def begins_so(position: int) -> bool:
        return ENGLISH.normalise(words[position].text).startswith(letter)

    for clause, is_mention in _clauses(dialogue, sentences):
        # Without punctuation, a remark ends at the next word with the letter.
        runs = [clause] if dialogue.is_punctuated else _runs(clause, begins_so)
        for run in runs:
            plain = _text(dialogue, run).split()
            named = [i for i, word in zip(run, plain, strict=True) if word not in _LINKS]
            if is_mention:
                continue
            if named and all(map(begins_so, named)):
                if _text(dialogue, named) not in _ASIDES:
                    yield from (_letter_item(dialogue, position) for position in named)
            else:
                yield from _intrusions(dialogue, run, plain)


_ASIDES = frozenset(("sorry", "let's", "so", "still", "see", "well", "right", "okay", "no", "dear"))


def _runs(positions: Sequence[int], key: Callable[[int], bool]) -> list[list[int]]:
    return [list(run) for _, run in groupby(positions, key)]


def _letter_item(dialogue: Dialogue, position: int) -> _Item:
    words = dialogue.transcript.words
    text, before = words[position].text, words[position - 1]
    # A capital shows a name only in mid-sentence, after a word without one.
    is_name = text[0].isupper() and before.text.islower() and not ENGLISH.ends_sentence(before.text)
    is_name = is_name and position > 0 and before.speaker == words[position].speaker
    word = ENGLISH.normalise(text)
    return _Item([position], stem(word), fits=not is_name and word not in NUMBER_WORDS)


def lone_initials(dialogue: Dialogue, sentences: Sequence[Sentence]) -> Counter[str]:
    """Count the initials of the words that may be answers, being no part of a remark."""
    return Counter(
        word[0]
        for clause, _ in _clauses(dialogue, sentences)
        for words in [[w for w in _text(dialogue, clause).split() if w not in _LINKS]]
        if len(words) == 1 or not dialogue.is_punctuated
        for word in words
        if word not in _REMARK_WORDS and word not in NUMBER_WORDS and len(word) > 1
    )


def _letter_trials(
    dialogue: Dialogue, sentences: Sequence[Sentence], speaker: str
) -> list[tuple[str, list[Sentence]]]:
    """Pair each letter with its sentences. A trial begins where the examiner names a new letter."""
    trials: list[tuple[str, list[Sentence]]] = []
    prompt: list[Sentence] = []
    for is_own, run in groupby(sentences, lambda sentence: sentence.speaker == speaker):
        turn = list(run)
        if not is_own:
            prompt += turn
            continue
        initials = lone_initials(dialogue, turn)
        named = [word for each in prompt for word in each.words if len(word) == 1]
        # "A" and "I" are words too, so the answers must bear the letter out.
        letter = max(named or initials or [""], key=initials.__getitem__)
        is_new = not trials or (letter != trials[-1][0] and bool(named))
        if is_new and initials[letter] >= (_MIN_TRIAL_ANSWERS if trials or not named else 1):
            trials.append((letter, []))
        if trials:
            trials[-1][1].extend([*prompt, *turn])
            prompt = []
    if trials:
        return trials
    letters = (word for each in prompt[::-1] for word in each.words[::-1] if len(word) == 1)
    return [(next((letter for letter in letters if letter not in "ai"), "?"), list(sentences))]
