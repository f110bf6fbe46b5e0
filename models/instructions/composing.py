"""Compose synthetic visits whose every boundary and cue is known, from phrases and passages."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from string import ascii_uppercase

from clinic.core.administrations import TestKind
from clinic.core.transcript import Role
from clinic.scoring.finding.chain import Phase, states_of
from models.instructions.examples import (
    NO_TEST,
    UNKNOWN,
    WORDING,
    Line,
    Passage,
    allow_closing,
    split_words,
)
from models.instructions.phrases import Phrases, read_categories

EXAMINER, PATIENT = Role.CLINICIAN, Role.PATIENT
COMMON_LETTERS = "FFFFAAAASSSSPPPPCCLLMBRTDNWHGKEV"
# Before a word in a drawn text, these say that it is the cue, or that it says the cue again.
_CUE_LABELS = {"*": 1, "~": UNKNOWN}
_OPENS_PICTURE = frozenset(states_of([TestKind.PICTURE], [Phase.OPENING]))
_NUMBERS = "one two three four five six seven eight nine twenty seventy eighty ninety".split()


def _garble(word: str) -> str:
    """Make a word that no dictionary has, with the same initial."""
    return word[0] + word[:0:-1] + "o"


class Composer:
    """Makes visits at random. The numbers in its methods are how often each thing happens."""

    def __init__(self, passages: Sequence[Passage], words: Sequence[str], seed: int) -> None:
        """`passages` are written or real ones to mix in, and `words` are ordinary words."""
        self.random = Random(seed)
        self.phrases = Phrases(self.random)
        self.categories = read_categories()
        self.weights = [category.weight for category in self.categories]
        self.chats = [each for each in passages if each[-1].states == NO_TEST]
        self.tests = [each for each in passages if each[-1].states != NO_TEST]
        self.remarks = [line.words for chat in self.chats for line in chat if line.role is PATIENT]
        self.asides = [line.words for chat in self.chats for line in chat if line.role is EXAMINER]
        self.pictures = [each for each in self.tests if each[0].states == _OPENS_PICTURE]
        self.words = words
        self.by_initial = {
            letter: [word for word in words if word[0] == letter.lower()]
            for letter in ascii_uppercase
        }
        self.slots: dict[str, Callable[[], str]] = {}
        self.is_timed = False

    def compose_visit(self) -> Passage:
        self.is_timed = self._chance(0.5)
        makers = [self._chat, self._near_miss, self._written_test, self._other_test]
        makers += [self._fluency_tests, self._list_trials, self._delayed_list]
        makers += [self._delayed_story, self._picture]
        lines = list(self._chat()) if self._chance(0.6) else []
        for make in self.random.choices(
            makers, [2.5, 2.2, 3.5, 2, 6, 1, 0.6, 0.4, 0.4], k=self._between(1, 5)
        ):
            self._draw_slots()
            lines += make()
        return lines + (self._chat() if self._chance(0.5) else [])

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def _between(self, least: int, most: int) -> int:
        return self.random.randint(least, most)

    def _some(self, words: Sequence[str], least: int, most: int) -> str:
        return " ".join(self.random.choices(words, k=self._between(least, most)))

    def _draw_slots(self) -> None:
        """Draw the examples and the other categories and letters that a passage may mention."""
        choice = self.random.choice
        other, second = self.random.choices(self.categories, [w**0.7 for w in self.weights], k=2)
        letter, echo = choice(COMMON_LETTERS), self._some(self.words, 2, 6)
        self.slots = {
            "ANY": lambda: choice(self.words),
            "CHAT": lambda: " ".join(choice(self.remarks)[:14]),
            "MENTION": lambda: "",
            "ASIDE": lambda: " ".join(choice(self.asides)[: self._between(3, 8)]),
            "ECHO": lambda: echo,
            "JARGON": lambda: " ".join(map(_garble, self._some(self.words, 4, 16).split())),
            "ANIMAL": lambda: choice(self.categories[0].members),
            "LETTERS": lambda: self._some(ascii_uppercase, 4, 12),
            "NUMBERS": lambda: self._some(_NUMBERS, 3, 7),
            "X": lambda: letter,
            "X_WORD": lambda: choice(self.by_initial[letter]),
            "X_WORDS": lambda: self._some(self.by_initial[letter], 2, 3),
            "OTHER_CATEGORY": lambda: choice(other.wordings),
            "OTHER_MEMBERS": lambda: self._some(other.members, 2, 3),
            "SECOND_CATEGORY": lambda: choice(second.wordings),
            "ALTERNATING": lambda: " ".join(
                f"{choice(other.members)} {choice(second.members)}"
                for _ in range(self._between(2, 7))
            ),
        }

    def _say(self, role: Role, text: str, states: frozenset[int] = NO_TEST) -> Passage:
        """Draw lines from a text in the notation of the phrases. `role` speaks first."""
        lines = []
        for part in self.phrases.expand(text, self.slots).split(" /"):
            words, is_cue = [], []
            for token in part.split():
                if role is EXAMINER and self._chance(0.02):
                    words.append(self.random.choice(["um", "uh", self.random.choice(self.words)]))
                    is_cue.append(0)
                for word in split_words(token):
                    words.append(word)
                    is_cue.append(_CUE_LABELS.get(token[0], 0))
            lines.append(Line(role, words, states, is_cue))
            role = PATIENT if role is EXAMINER else EXAMINER
        return [line for line in lines if line.words]

    def _after_silence(self, lines: Passage, chance: float) -> Passage:
        if self.is_timed and self._chance(chance):
            return [replace(lines[0], silence_before_s=self.random.uniform(5, 20)), *lines[1:]]
        return lines

    def _administer(self, kind: TestKind, instruction: Passage, answers: Passage) -> Passage:
        """Label an instruction and its answers as one test."""
        opening, instructing, answering = (frozenset([state]) for state in states_of([kind]))
        if self._chance(0.4):
            instruction = self._say(EXAMINER, "{lead}") + instruction
        return [
            *self._after_silence([replace(instruction[0], states=opening, beginning=0)], 0.15),
            *(replace(line, states=instructing) for line in instruction[1:]),
            *(replace(line, states=answering, is_cue=[]) for line in answers),
        ]

    def _chat(self) -> Passage:
        return self.random.choice(self.chats)

    def _written_test(self) -> Passage:
        return self.random.choice(self.tests)

    def _near_miss(self) -> Passage:
        lines = self._say(EXAMINER, "({lead}|||) {near miss}")
        return [replace(line, is_cue=[]) for line in lines]

    def _other_test(self) -> Passage:
        first, *rest = self._say(EXAMINER, "{other test}")
        rest += self._say(EXAMINER, "({stop}|||)")
        return self._administer(TestKind.OTHER, [first], rest)

    def _delayed_story(self) -> Passage:
        instruction = self._say(EXAMINER, "{story delayed}")
        answers = self._say(PATIENT, "{retelling} ({retelling}|)")
        test = self._administer(TestKind.STORY, instruction, answers)
        return [replace(test[0], is_delayed=1), *test[1:]]

    def _picture(self) -> Passage:
        description = self.random.choice(self.pictures)[1:]
        instruction = self._say(EXAMINER, "{picture request}")
        return self._administer(TestKind.PICTURE, instruction, []) + description

    def _fluency_tests(self) -> Passage:
        lines: Passage = []
        kind = self.random.choice([TestKind.LETTER, TestKind.CATEGORY])
        for number in range(self.random.choice([1, 1, 2, 2, 3, 4])):
            is_brief = self._chance(0.75 if number else 0.1)
            if number and self._chance(0.35):
                kind = TestKind.LETTER if kind is TestKind.CATEGORY else TestKind.CATEGORY
                is_brief = self._chance(0.35)
            self._draw_slots()
            members = self._draw_letter() if kind is TestKind.LETTER else self._draw_category()
            instruction = self._fluency_instruction(kind, is_brief=is_brief)
            lines += self._administer(kind, instruction, self._fluency_answers(kind, members))
            if lines[-1].role is EXAMINER and self._chance(0.4):
                lines += self._say(PATIENT, "{afterwards}")[: self._between(1, 2)]
        return lines

    def _set_cue(self, said: str, members: Sequence[str]) -> None:
        self.slots["CUE"] = lambda: " ".join(f"*{word}" for word in said.split())
        self.slots["MENTION"] = lambda: " ".join(f"~{word}" for word in said.split())
        self.slots["MEMBER"] = lambda: self.random.choice(members)

    def _draw_letter(self) -> Sequence[str]:
        letter = self.random.choice(COMMON_LETTERS.replace(self.slots["X"](), ""))
        spellings = WORDING.letter_spellings[letter] or [letter]
        said = self.random.choice(spellings) if self._chance(0.3) else letter
        self._set_cue(said, self.by_initial[letter])
        return self.by_initial[letter]

    def _draw_category(self) -> Sequence[str]:
        (category,) = self.random.choices(self.categories, self.weights)
        while self.slots["OTHER_CATEGORY"]() in category.wordings:
            self._draw_slots()
        said = self.random.choice(category.wordings)
        if self._chance(0.1):  # A category that the model has never met.
            said = self.phrases.expand(
                "({ANY}|{ANY} {ANY}|things that are {ANY}|things you (find|see) in a {ANY})",
                self.slots,
            )
        self._set_cue(said, category.members)
        return category.members

    def _fluency_instruction(self, kind: TestKind, *, is_brief: bool) -> Passage:
        is_letter = kind is TestKind.LETTER
        parts = []
        if is_brief:
            parts.append(f"{{{kind} again}}")
        elif self._chance(0.2):
            real = "({letter chosen}|{letter again})" if is_letter else "{category again}"
            parts += [f"{{{kind} practice}}", f"{{after practice}} ({real}|{{{kind} request}})"]
        elif is_letter and self._chance(0.35):
            parts += ["{letter preamble}", *["{letter rule}"] * self._between(0, 3)]
            parts.append("({timed}|) ({letter chosen}|{letter chosen}|{letter again})")
        else:
            parts += ["{category preamble}"] * (not is_letter and self._chance(0.2))
            parts.append(
                f"({{{kind} request}}|{{{kind} request}}|{{{kind} request}}|{{plain {kind}}})"
            )
        extras = {f"{{{kind} rule}}": 0.3, "{timed}": 0.35, "{example given}": 0.07}
        extras["{ASIDE}"] = 0.08
        if self.slots["MEMBER"]() in self.categories[0].members:
            extras["{animal rule}"] = 0.2
        rarity = 0.4 if is_brief else 1
        parts += [part for part, chance in extras.items() if self._chance(chance * rarity)]

        lines: Passage = []
        for part in parts:
            if lines and lines[-1].role is EXAMINER and self._chance(0.15):
                lines += self._say(PATIENT, "{agree}")
            lines += self._say(EXAMINER, part)
        if self._chance(0.22):
            query = "({query}|{query}|{misheard letter})" if is_letter else "{query}"
            lines += self._say(PATIENT, query)
        if self._chance(0.15):
            lines += self._say(EXAMINER, "({check}|) / {agree} / {go}")
        elif lines[-1].role is PATIENT or self._chance(0.4):
            lines += self._say(EXAMINER, "{go}")
        return lines

    def _list_answers(self, members: Sequence[str], count: int, remark: str) -> Passage:
        if self._chance(0.06):  # Answers in another language, or that are unknown words.
            members = [_garble(word) for word in members[:50]]
        talkative = self.random.choice([0.03, 0.1, 0.2, 0.5])
        parts = [remark] * self._chance(0.25)
        # Many impaired patients answer in the manner of talk: "Well, a dog, and a cat".
        lead_in = "{answer lead-in}" if self._chance(0.3) else ""
        for _ in range(count):
            parts.append(lead_in)
            parts.append(self.random.choice(self.words if self._chance(0.06) else members))
            parts += [remark] * self._chance(talkative)
        return self._say(PATIENT, " ".join(parts))

    def _fluency_answers(self, kind: TestKind, members: Sequence[str]) -> Passage:
        prompt = f"({{prompt}}|{{prompt}}|{{{kind} prompt}})"
        if self.is_timed and self._chance(0.06):  # The patient says nothing at all.
            return self._after_silence(self._say(EXAMINER, "{stop}"), 1)
        is_blank = self._chance(0.08)
        start = self.random.random()
        if is_blank or start < 0.05:
            lines = self._say(PATIENT, "{no answer}")
            if self._chance(0.5):
                lines += self._after_silence(self._say(EXAMINER, f"{{{kind} prompt}}"), 0.9)
                lines += self._list_answers(members, self._between(0, 3), "{no answer}")
        elif start < 0.1 and self.is_timed:
            lines = self._after_silence(self._say(EXAMINER, prompt), 1)
            lines += self._list_answers(members, self._between(1, 8), "{remark}")
        elif start < 0.17:  # The patient drifts back to an earlier letter, and is reminded.
            drifting = [*members[:20], *self.by_initial[self.slots["X"]()][:20]]
            lines = self._list_answers(drifting, self._between(2, 6), "{remark}")
            lines += self._after_silence(self._say(EXAMINER, f"{{{kind} prompt}}"), 0.6)
            lines += self._list_answers(members, self._between(1, 6), "{remark}")
        else:
            most = self.random.choice([5, 16, 16])
            lines = self._list_answers(members, self._between(1, most), "{remark}")
        for _ in range(self.random.choice([0, 0, 0, 1, 1, 2, 3])):
            interruption = self.random.random()
            if interruption < 0.15:
                lines += self._say(PATIENT, "{question within}")
            elif interruption < 0.4:
                helped = self._say(PATIENT, "{help}")
                lines += [replace(helped[0], role=Role.OTHER), *self._say(EXAMINER, "({prompt}|)")]
            else:
                lines += self._after_silence(self._say(EXAMINER, prompt), 0.6)
            if is_blank or self._chance(0.15):
                lines += self._say(PATIENT, "({no answer}|{remark})")
            else:
                lines += self._list_answers(members, self._between(1, 6), "{remark}")
        if self._chance(0.7):
            lines += self._after_silence(self._say(EXAMINER, "{stop}"), 0.5)
        return lines

    def _draw_list(self) -> list[str]:
        pool = [word for each in self.random.sample(self.categories, 3) for word in each.members]
        pool = self.random.choice([list(self.words), pool, pool + self.categories[0].members])
        return self.random.sample(pool, self.random.choice([3, 3, 5, 5, 6, 8, 10, 12, 15]))

    def _recall(self, items: Sequence[str]) -> Passage:
        if self._chance(0.08):
            return self._say(
                PATIENT, "(what words|I don't remember any|no|it's gone) {recall remark}"
            )
        lines = self._list_answers(items, self._between(1, len(items)), "{recall remark}")
        if self._chance(0.25):
            lines += self._say(EXAMINER, "{recall prompt}")
            lines += self._list_answers(items, self._between(0, 2), "{recall remark}")
        return lines + self._say(EXAMINER, "({recall stop}||)")

    def _list_trials(self) -> Passage:
        items, lines = self._draw_list(), []
        for trial in range(self.random.choice([1, 1, 2, 3])):
            opening = "{list again}" if trial or self._chance(0.1) else "{list opening}"
            waits = "/ {agree} / (here they are|)" if self._chance(0.2) else ""
            text = f"{opening} {waits} {' '.join(items)} ({{list closing}}|)"
            test = self._administer(
                TestKind.WORD_LIST, self._say(EXAMINER, text), self._recall(items)
            )
            lines += [replace(test[0], is_delayed=0), *test[1:]]
        if self._chance(0.4):
            between = self.random.choice([self._chat, self._other_test, self._fluency_tests])
            lines += allow_closing(between()) + self._delayed_list(items)
        return lines

    def _delayed_list(self, items: Sequence[str] = ()) -> Passage:
        instruction = self._say(EXAMINER, "{list delayed}")
        answers = self._recall(items or self._draw_list())
        test = self._administer(TestKind.WORD_LIST, instruction, answers)
        return [replace(test[0], is_delayed=1), *test[1:]]
