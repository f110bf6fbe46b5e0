"""What shows which task an exchange belongs to: the prompt's words, and the shape of the reply."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from clinic.core.transcript import Role
from clinic.languages import ENGLISH
from clinic.scoring import prompts
from clinic.scoring.exchange import Exchange
from clinic.scoring.picture import telling_units

Cues = dict[str, float]
"""By name. Each has a weight for each kind of task."""

ALWAYS = "always"

# Training holds a cue with a larger value back less. These hold for any wording.
_STRONG, _STRONG_CUES = 2.0, ("asks for", "animals", "alike initials", "cookie theft")
_OPENING_WORDS, _CLOSING_WORDS = 30, 10  # Of a prompt. Between them may lie a whole story.
_REPLY_WORDS = 40
_MIN_STORY_WORDS = 10  # Content words.
_COUNT_STEPS = (1, 2, 3, 5, 8, 15, 30)
_SHARE_STEPS = (0.15, 0.35, 0.6)
_PATTERNS = {
    **{f"asks for {kind}": pattern for kind, pattern in prompts.PROMPTS.items()},
    "asks for a description": prompts.ASKS_FOR_A_DESCRIPTION,
    "asks to recall": prompts.ASKS_TO_RECALL,
    "asks for a list": prompts.ASKS_FOR_A_LIST,
    "personal": prompts.PERSONAL,
    "closes": prompts.CLOSES,
    "introduces": prompts.INTRODUCES,
}


def cues_of(exchanges: Sequence[Exchange]) -> list[Cues]:
    shapes: list[list[str]] = []
    story: set[str] = set()  # The words of whatever the examiner has read out.
    for exchange in exchanges:
        shapes.append(list(_shape(exchange, story)))
        if (
            len(exchange.asked) >= _MIN_STORY_WORDS
            and exchange.words_of_you <= len(exchange.asked) / 4
        ):
            story.update(exchange.asked)
    found = []
    for exchange, shape, following in zip(exchanges, shapes, [*shapes[1:], []], strict=False):
        # An introduction that is met with a mere "Yes" belongs to whatever follows it.
        ahead = [f"next: {cue}" for cue in following] if exchange.is_unanswered else []
        own = {cue: _STRONG if cue.startswith(_STRONG_CUES) else 1.0 for cue in (ALWAYS, *shape)}
        found.append(own | dict.fromkeys(ahead, 0.5) | _wording(exchange))
    return found


def _shape(exchange: Exchange, story: set[str]) -> Iterator[str]:
    yield from (name for name, pattern in _PATTERNS.items() if pattern.search(exchange.text))
    content, roles = set(exchange.answered), exchange.dialogue.roles
    counts = {
        "prompt words": len(exchange.asked),
        "reply words": len(exchange.reply_words),
        "animals": exchange.animals,
        "alike initials": exchange.alike_initials,
        "cookie theft": telling_units(exchange.reply),
        "prompt's words said again": len(content.intersection(exchange.asked)),
        "story's words said again": len(content & story),
        "numbers asked": sum(word in ENGLISH.number_words for word in exchange.text.split()),
        "numbers said": sum(word in ENGLISH.number_words for word in exchange.reply_words),
        "of oneself": exchange.words_of_oneself,
    }
    for name, count in counts.items():
        yield from (f"{name} >= {n}" for n in _COUNT_STEPS[: bisect_right(_COUNT_STEPS, count)])
    for name in list(counts)[2:-1]:
        share = counts[name] / (len(exchange.answered) + 1)
        yield from (f"{name} over {n}" for n in _SHARE_STEPS[: bisect_right(_SHARE_STEPS, share)])
    facts = {
        "only encourages": all(map(prompts.only_encourages, exchange.prompt)),
        "ends in a question": any(each.is_question for each in exchange.prompt[-1:]),
        "unanswered": exchange.is_unanswered,
        "describes": exchange.is_description,
        "echo": exchange.is_echo,
        "bare list": len(exchange.answered) > max(3, 0.6 * len(exchange.reply_words)),
        "companion replies": any(roles.get(s.speaker) is Role.OTHER for s in exchange.reply[:1]),
    }
    yield from (name for name, holds in facts.items() if holds)


def _wording(exchange: Exchange) -> Cues:
    """Words and pairs of them, each weighing less where there are many."""
    words = [
        "#" if word in ENGLISH.number_words else ENGLISH.stem(word)
        for word in exchange.text.split()
    ]
    words = words[:_OPENING_WORDS] + words[_OPENING_WORDS:][-_CLOSING_WORDS:]
    asked = {*words, *(f"{a} {b}" for a, b in pairwise(["^", *words]))}
    replied = ENGLISH.words.function.intersection(exchange.reply_words[:_REPLY_WORDS])
    tags = exchange.dialogue.transcript.tags
    openings = {" ".join(tags[i].pos for i in each.positions[:2]) for each in exchange.prompt}
    sides = {
        "prompt": asked,
        "reply": replied,
        "prompt opens": openings,
        "reply has": {tags[i].pos for each in exchange.reply for i in each.positions},
        "prompt has": {tags[i].pos for each in exchange.prompt for i in each.positions},
    }
    return {f"{side}: {word}": len(own) ** -0.25 for side, own in sides.items() for word in own}
