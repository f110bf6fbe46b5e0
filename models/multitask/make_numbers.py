"""Write data/train_numbers.txt: synthetic answers that hold numbers, made from templates.

python -m models.multitask.make_numbers

A number that is begun and said again, "eighty, eighty six", is a repeat. A rough guess, "fifty,
fifty five", and counting, "twenty, twenty one", have the same shape and are fluent. Both kinds go
into the same sentences, so that a tagger can learn only what really tells them apart.
"""

from collections.abc import Callable
from pathlib import Path
from random import Random

FILE = Path(__file__).parent / "data" / "train_numbers.txt"
HEADING = "# Synthetic: written by make_numbers.py, from templates that a language model wrote."
LINES = 4500
FILLER_SHARE = 0.25  # Of the restarts.
HYPHENATED_SHARE = 0.2  # Of the lines. Typists write "eighty-six", and recognisers "eighty six".

SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth".split()
MONTHS = "January February March May July August September October November December".split()
FILLERS = ("{um,}", "{uh,}", "{er,}", "{erm,}")
EDITING_PHRASES = ("{no,}", "{no,}", "{sorry,}", "{I mean}", "{no, wait,}", "{uh, no,}")

# Sentences, with _ for the number. Several stand in one string, with | between them.
WHO = "I'm|I am|He is|She is|He's|She's|He was|She was|I was|My brother is|My sister was|Dad was"
AMOUNTS = (
    "_|_|_ years|_ years ago|_ minutes|_ a day|_ pounds|_ dollars|It takes _ minutes|It was _|"
    "I paid _ for it|That makes _|We had _ of them|It's _ miles from here|I worked there _ years|"
    "They charge _ a week|There were _ people|It went up to _|I take _ milligrams|_ per cent|"
    "It's been _ days|I did _ hours a week|The reading was _|We got _ in the end|It weighs _ kilos"
)
AGE_ENDINGS = "_|_|_|_ then|_ now|_ at the time|_ when we met|_, you see|_ and still working"
EXACT = (
    "I'll be _ in March|We live at _, Park Road|It's number _|That leaves _|The answer is _|"
    "I'm _ next birthday|It's on page _|I was in room _|She died at exactly _|Less seven is _"
)
HEDGED = (
    "About _|Maybe _|I'd say _|Roughly _|He must be _|Around _ or so|_, I suppose|Probably _|"
    "It's about _ minutes|She'd be about _|Something like _|I suppose _ years|_, give or take"
)
TIMES = (
    "_|About _|At _|I get up at _|I'm in bed by _|I was home by _|It starts at _|We eat at _|"
    "It was _ in the morning|I take them around _|She leaves at _ most days|Not until _|"
    "I woke at _ and couldn't settle|It came on about _ last night|_, as a rule|I'm out by _"
)
YEARS = (
    "_|_|In _|It's _|It's _, isn't it?|That would be _|We got married in _|He died in _|"
    "I left there in _|We came here in _, after the baby|The fourth of May, _|It must be _|"
    "I started in _ and stayed|That was back in _|I had the operation in _|October _|"
    "I think it's _|"
    "This is _|Now it is _|The date is the first of May _|We are in _|This year is _|It was _|"
    "Last year was _|The date's _|Would it be _?|_ is the year|Since _ I've been on my own"
)
LEADS = "|||||Right. |Let me see. |So that's |Okay, |That's "


class Writer:
    """Writes one random answer of each kind, in the bracket markup."""

    def __init__(self, random: Random) -> None:
        self.random, self.joiner = random, " "

    def line(self) -> str:
        """Write an answer of a random kind."""
        self.joiner = "-" if self.chance(HYPHENATED_SHARE) else " "
        weights: dict[Callable[[], str], int] = {
            self.guess: 17,
            self.restart: 15,
            self.hedged_guess: 4,
            self.whole_repair: 7,
            self.time: 11,
            self.hundreds: 10,
            self.year: 17,
            self.date: 1,
            self.subtraction: 22,
            self.counting: 7,
            self.digits: 7,
        }
        (kind,) = self.random.choices(list(weights), list(weights.values()))
        text = kind()
        first = len(text) - len(text.lstrip("["))
        text = text[:first] + text[first].upper() + text[first + 1 :]
        return text if text.endswith("?") else text + "."

    def guess(self) -> str:
        tens = self.tens()
        upper = tens + 5 if self.chance(0.85) or tens == 90 else tens + 10
        return self.put(f"{self.spell(tens)}, {self.spell(upper)}", self.amount_or_age())

    def hedged_guess(self) -> str:
        """After "about", a small step up is a guess too, with or without a filler."""
        tens, filler = self.tens(), self.filler(0.25)
        upper = tens + self.random.choice((2, 3, 5, 5, 5))
        return self.put(f"{self.spell(tens)}, {filler}{self.spell(upper)}", HEDGED)

    def restart(self) -> str:
        """A number that is begun and said again. It ends in five only where it must be exact."""
        if self.chance(0.2):
            return self.put(self.restarted(self.tens() + self.random.randint(1, 9)), EXACT)
        number = self.tens() + self.random.choice((1, 2, 3, 4, 6, 7, 8, 9))
        return self.put(self.restarted(number), self.amount_or_age())

    def whole_repair(self) -> str:
        """A whole number that is said twice, or corrected."""
        tens = self.tens()
        number = self.random.choice((tens + 5, tens + self.random.randint(1, 9)))
        if self.chance(0.5):
            slip = self.spell(self.random.choice((tens, tens, number - 1, self.tens() + 3)))
            said = f"[{slip}, + {self.random.choice(EDITING_PHRASES)} {self.spell(number)}]"
            return self.put(said, self.amount_or_age())
        if self.chance(0.5):
            return self.put(self.twice(self.spell(number)), self.amount_or_age())
        counted = "|".join(each for each in AMOUNTS.split("|") if "_ " in each)
        number = self.random.choice((tens, self.random.randint(2, 12)))
        return self.put(self.twice(self.spell(number)), counted)

    def time(self) -> str:
        number = self.random.randint(1, 11)
        hour, minutes = SMALL[number], self.spell(self.random.choice((30, 30, 30, 15, 45)))
        said = self.random.choice(
            [f"{hour}, {hour} {minutes}"] * 6
            + [
                f"{hour}, {SMALL[number + 1]}",
                f"{hour} {minutes}, {SMALL[number + 1]}",
                f"{self.twice(hour)} o'clock",
                self.twice(f"{hour} {minutes}"),
                f"[{hour}, + {self.random.choice(EDITING_PHRASES)} {hour} {minutes}]",
            ]
        )
        if self.chance(0.15):
            return self.put(f"{hour}, {hour} and a half", AMOUNTS)
        return self.put(said, TIMES)

    def hundreds(self) -> str:
        count, unit = self.pick("a|a|a|one|two|three|four|five|six|eight"), "hundred"
        lower, rest = f"{count} {unit}", self.spell(self.random.randint(1, 99))
        step = self.spell(self.random.choice((1, 2, 3, 4, 5, 10, 20, 25, 30, 50, 50)))
        guesses = [f"{lower}, {lower} and fifty", f"{lower}, {lower} and twenty"]
        if count == "a":
            guesses = [f"a hundred, {again}hundred and {step}" for again in ("", "", "", "a ")]
        if self.chance(0.6):
            return self.put(self.random.choice(guesses), self.random.choice((AMOUNTS, HEDGED)))
        return self.put(f"{self.twice(f'{lower} and')} {rest}", AMOUNTS)

    def year(self) -> str:
        tens, unit = self.tens(), self.random.randint(1, 9)
        decade, ending = self.spell(tens), self.spell(tens + unit)
        recent = self.spell(20 + self.random.randint(0, 9))
        said = self.random.choice(
            [f"twenty {recent}"] * 6
            + [f"{self.twice('nineteen')} {ending}"] * 3
            + [f"{self.twice(f'nineteen {decade}')} {SMALL[unit]}"] * 2
            + [
                f"[{self.twice('nineteen')} {decade}, + nineteen {decade}] {SMALL[unit]}",
                f"{self.twice('two thousand and')} {self.spell(self.random.randint(1, 19))}",
                f"[twenty, + {self.filler(0.7)}twenty] {self.spell(20 + unit)}",
                f"nineteen {decade}, {self.spell(tens + 1)}",
                f"nineteen {ending}",
            ]
        )
        return self.put(said, YEARS)

    def date(self) -> str:
        day = f"the {self.twice('twenty')} {self.random.choice(ORDINALS)}"
        return self.put(f"{day} of {self.random.choice(MONTHS)}", "_|It's _|I was born on _")

    def subtraction(self) -> str:
        """Serial sevens or threes, with slips. As they fall, "sixty, sixty five" is a restart."""
        step = self.random.choice((7, 7, 7, 3))
        numbers = [self.random.choice((93, 93, 93, 86, 79, 72, self.random.randint(45, 99)))]
        for _ in range(self.random.randint(1, 4)):
            numbers.append(numbers[-1] - step + self.random.choice((0, 0, 0, 0, 1, -1)))
        said = list(map(self.spell, numbers))
        for place, number in enumerate(numbers):
            # At the run's start, nothing yet tells "ninety, ninety five" from a guess.
            may_restart = number > 20 and number % 10 and (place or number % 5)
            later_share = 0.25 if number % 5 else 0.5  # Those that look like guesses need more.
            if may_restart and self.chance(later_share if place else 0.1):
                said[place] = self.restarted(number)
            elif place:
                said[place] = self.filler(0.15) + said[place]
        return self.pick(LEADS) + self.pick(", |, |. ").join(said)

    def counting(self) -> str:
        """Counting that passes through a round number, upwards or downwards."""
        step, tens = self.random.choice((1, 1, 1, 1, 2, 3, 5, -1)), self.tens()
        before = self.random.choice((0, 1, 1, 2, 3))
        after = self.random.randint(1 if before else 2, 3)
        numbers = [tens + step * place for place in range(-before, after + 1)]
        return self.pick(", |, |, |. ").join(self.spell(each) for each in numbers if each < 100)

    def digits(self) -> str:
        """A digit span, in which a doubled digit is fluent. Some have one digit corrected."""
        said = [self.random.choice(SMALL[1:10]) for _ in range(self.random.randint(3, 7))]
        place = self.random.randrange(1, len(said))
        if self.chance(0.4):
            said[place] = said[place - 1]
        elif self.chance(0.25):
            slip = self.random.choice([digit for digit in SMALL[1:10] if digit != said[place]])
            said[place] = f"[{slip}, + {self.random.choice(EDITING_PHRASES)} {said[place]}]"
        return self.pick(LEADS) + self.pick(", |, |, |. | ").join(said)

    def restarted(self, number: int) -> str:
        tens = self.spell(number // 10 * 10)
        # Without a filler, "twenty twenty four" is far more often a year, with or without a comma.
        filler_share = 1 if tens == "twenty" else FILLER_SHARE
        if self.joiner == "-":
            return f"[{tens}, + {self.filler(filler_share)}{self.spell(number)}]"
        return f"{self.twice(tens, filler_share)} {SMALL[number % 10]}"

    def twice(self, words: str, filler_share: float = FILLER_SHARE) -> str:
        return f"[{words}{self.pick(',|,|,|,|,|.|...|')} + {self.filler(filler_share)}{words}]"

    def spell(self, number: int) -> str:
        if number < len(SMALL):
            return SMALL[number]
        tens, unit = divmod(number, 10)
        return TENS[tens - 2] + (self.joiner + SMALL[unit] if unit else "")

    def age(self) -> str:
        return f"{self.pick(WHO)} {self.pick(AGE_ENDINGS)}"

    def amount_or_age(self) -> str:
        return self.age() if self.chance(0.4) else AMOUNTS

    def tens(self) -> int:
        return 10 * self.random.randint(2, 9)

    def filler(self, share: float) -> str:
        return self.random.choice(FILLERS) + " " if self.chance(share) else ""

    def put(self, number: str, sentences: str) -> str:
        return self.pick(sentences).replace("_", number)

    def pick(self, choices: str) -> str:
        return self.random.choice(choices.split("|"))

    def chance(self, share: float) -> bool:
        return self.random.random() < share


if __name__ == "__main__":
    writer = Writer(Random(1))
    FILE.write_text("\n".join([HEADING, *(writer.line() for _ in range(LINES))]) + "\n")
