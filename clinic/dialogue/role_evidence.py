"""What a conversation shows of its roles: who asks, who is addressed and who is talked about."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from clinic.core.lexicon import ends_question, is_word
from clinic.core.transcript import Transcript
from clinic.dialogue.sentences import is_for_a_companion
from clinic.languages import Language

# A patient alone asks "Do you see?" now and then, so it takes this many, and this share of all
# sentences.
_FEWEST_EXCHANGES, _EXCHANGES_SHARE = 3, 0.02
_PRIOR_WORDS = 50  # A few words prove little, so each speaker's rate of asking is shrunk.


@dataclass
class RoleEvidence:
    """How many of a speaker's turns show which part they play."""

    as_patient: float = 0
    """Answers, as oneself, to a clinician who says "you" or gives a test."""
    as_companion: float = 0
    """Turns about "her", "him" or "Mum"."""

    @property
    def companion_share(self) -> float:
        return self.as_companion / (self.as_patient + self.as_companion or 1)


def pronouns_show_roles(language: Language) -> bool:
    """Say whether "I", "you" and "she" can be counted, which takes the language's own phrases.

    Spanish, Portuguese and Mandarin drop them, and German has one word for "you" and "she".
    """
    return bool(language.phrases.for_a_companion)


def count_questions(transcript: Transcript, speaker: str) -> int:
    return sum(ends_question(transcript.words[i].text) for i in transcript.streams[speaker])


def asking_rate(transcript: Transcript, speaker: str) -> float:
    """Measure how much a speaker sounds like an interviewer, per word.

    Questions, "you" and an opening instruction count for that, and "I" counts against it.
    """
    lists = transcript.language.words
    texts = [transcript.words[i].text for i in transcript.streams[speaker]]
    words = _plain_words(texts, transcript.language)
    questions = count_questions(transcript, speaker)
    if not pronouns_show_roles(transcript.language):
        return questions / (len(words) + _PRIOR_WORDS)
    asks = questions + lists.second_person.count_in(words) + lists.interviewing.count_in(words)
    if _opens_with_a_test(transcript, speaker):
        asks += 1
    return (asks - lists.first_person.count_in(words)) / (len(words) + _PRIOR_WORDS)


def _opens_with_a_test(transcript: Transcript, speaker: str) -> bool:
    """Say whether the talk begins with this speaker's instruction, which may hold no "you"."""
    first, words = next(_spoken_turns(transcript), ("", []))
    return first == speaker and transcript.language.phrases.test_instruction.is_in(" ".join(words))


def gather_evidence(transcript: Transcript, clinicians: Collection[str]) -> dict[str, RoleEvidence]:
    """Count the turns in which each speaker, other than the `clinicians`, shows their role."""
    language, lists = transcript.language, transcript.language.words
    found = {name: RoleEvidence() for name in transcript.streams if name not in clinicians}
    prompt: list[str] = []  # The clinician's last turn.
    tested = ""  # Whoever first answered the test that is under way.
    is_test = is_answered = False
    for speaker, words in _spoken_turns(transcript):
        if speaker in clinicians:
            is_follow_up = is_test and lists.second_person.isdisjoint(words)  # "Anything else?"
            if not is_follow_up:
                is_test, tested = language.phrases.test_instruction.is_in(" ".join(words)), ""
            prompt, is_answered = words, False
            continue
        if is_test and tested in ("", speaker):
            if not is_answered:
                found[speaker].as_patient += 1 if tested else 2
            tested = speaker
        elif _is_about_another(words, language) or (
            not is_answered and is_for_a_companion(prompt, language)
        ):
            found[speaker].as_companion += 1
        elif not is_answered and not lists.second_person.isdisjoint(prompt):
            # "Two years now" could be anyone's answer, but "I forget names" is the patient's.
            found[speaker].as_patient += 1 if lists.first_person.count_in(words) else 0.5
        is_answered = True
    return found


def answers_own_questions(transcript: Transcript, speaker: str) -> bool:
    """Say whether a speaker often asks "you" something and then replies, as two people would."""
    language, lists = transcript.language, transcript.language.words
    sentences: list[list[str]] = [[]]
    for position in transcript.streams[speaker]:
        sentences[-1].append(text := transcript.words[position].text)
        if text.endswith(tuple(".?!。？！")):
            sentences.append([])

    def is_exchange(question: list[str], reply: list[str]) -> bool:
        if not pronouns_show_roles(language):
            return ends_question(question[-1]) and bool(reply)
        return (
            ends_question(question[-1])
            and not lists.second_person.isdisjoint(_plain_words(question, language))
            and not (lists.first_person | lists.replies).isdisjoint(_plain_words(reply, language))
        )

    exchanges = sum(is_exchange(*pair) for pair in pairwise(sentences))
    return exchanges >= max(_FEWEST_EXCHANGES, _EXCHANGES_SHARE * len(sentences))


def _spoken_turns(transcript: Transcript) -> Iterator[tuple[str, list[str]]]:
    """Yield each turn's speaker and normalised words. A mere "okay" interrupts no turn."""
    language = transcript.language
    speaker, said = "", list[str]()
    for name, positions in transcript.turns():
        texts = (transcript.words[i].text for i in positions)
        words = _plain_words(filter(is_word, texts), language)
        if language.words.acknowledgements.issuperset(words):
            continue
        if name != speaker and said:
            yield speaker, said
            said = []
        speaker = name
        said += words
    if said:
        yield speaker, said


def _is_about_another(words: list[str], language: Language) -> bool:
    """Say whether a turn tells of someone else more than of its speaker.

    Relatives say "I" as often as "she", so a subject or a parent counts twice. A mere "her"
    counts once, as in a patient's "I don't know, ask her".
    """
    lists = language.words
    pronouns = lists.third_person.count_in(words) + lists.third_person_subject.count_in(words)
    return pronouns + 2 * lists.parents.count_in(words) > lists.first_person.count_in(words)


def _plain_words(texts: Iterable[str], language: Language) -> list[str]:
    """Normalise words, and drop asides such as "you know", which are about nobody."""
    return language.phrases.aside.remove(" ".join(map(language.normalise, texts))).split()
