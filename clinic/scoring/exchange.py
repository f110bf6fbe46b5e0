"""One exchange: what the examiner says, and what the others say until the examiner next speaks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from clinic.core.transcript import Role
from clinic.dialogue.sentences import Dialogue, Sentence
from clinic.languages import ENGLISH
from clinic.scoring.fluency import animal_items, lone_initials
from clinic.scoring.prompts import SMALL_TALK

_POINTING = ENGLISH.words.third_person | frozenset(
    "they they're them there there's here this these background".split()
)
_ONESELF = frozenset("my me i'm i've we our was were".split())
_MAX_ASIDE_WORDS = 7  # Of a reply that only agrees, or asks what is meant.
_MIN_ECHO_WORDS, _MIN_ECHO_SHARE = 3, 0.8


@dataclass(frozen=True)
class Exchange:
    dialogue: Dialogue
    prompt: Sequence[Sentence]
    reply: Sequence[Sentence]

    @cached_property
    def text(self) -> str:
        """The prompt's."""
        return " ".join(sentence.text for sentence in self.prompt)

    @cached_property
    def asked(self) -> list[str]:
        """The stems of the prompt's content words."""
        return _content(self.prompt)

    @cached_property
    def answered(self) -> list[str]:
        """Likewise of the reply's."""
        return _content(self.reply)

    @cached_property
    def reply_words(self) -> list[str]:
        return [word for sentence in self.reply for word in sentence.words]

    @property
    def is_unanswered(self) -> bool:
        """Whether the reply only agrees, or asks what is meant."""
        asks = any(sentence.is_question for sentence in self.reply)
        return len(self.reply_words) <= _MAX_ASIDE_WORDS and (asks or len(self.answered) <= 1)

    @cached_property
    def animals(self) -> int:
        items = animal_items(self.dialogue, self.reply)
        return sum(item.fits and not item.is_remark for item in items)

    @cached_property
    def alike_initials(self) -> int:
        """The most words of the reply that stand as answers and begin with one letter."""
        return max(lone_initials(self.dialogue, self.reply).values(), default=0)

    @property
    def words_of_you(self) -> int:
        """In the prompt. Advice has many, and a story hardly any."""
        return sum(word in ENGLISH.words.second_person for word in self.text.split())

    @property
    def words_of_oneself(self) -> int:
        return sum(word in _ONESELF for word in self.reply_words)

    @property
    def is_description(self) -> bool:
        """Whether the reply tells, in the present, of others than the speaker."""
        words = self.reply_words
        of_others = sum(word in _POINTING or word.endswith("ing") for word in words)
        of_others += sum(word in ("a", "the") for word in words) // 2
        of_oneself = self.words_of_oneself + words.count("i") / 2
        return of_others >= 2 + 4 * of_oneself

    @property
    def is_echo(self) -> bool:
        """Whether the reply says the examiner's last words or numbers again, and little else."""
        if not self.prompt or self.prompt[-1].is_question:
            return False
        given = self.prompt[-1].words
        shared = sum(word in given for word in self.reply_words)
        least = max(_MIN_ECHO_WORDS, _MIN_ECHO_SHARE * len(self.reply_words), len(given) / 4)
        return shared >= least


def _content(sentences: Sequence[Sentence]) -> list[str]:
    return [
        ENGLISH.stem(word) for each in sentences for word in each.words if word not in SMALL_TALK
    ]


def exchanges_in(dialogue: Dialogue, sentences: Sequence[Sentence]) -> Iterator[Exchange]:
    def is_examiners(sentence: Sentence) -> bool:
        return dialogue.roles.get(sentence.speaker) is Role.CLINICIAN

    prompt: list[Sentence] = []
    for is_prompt, run in groupby((each for each in sentences if each.words), is_examiners):
        if is_prompt:
            prompt = list(run)
        else:
            yield Exchange(dialogue, prompt, list(run))
            prompt = []
    if prompt:
        yield Exchange(dialogue, prompt, [])
