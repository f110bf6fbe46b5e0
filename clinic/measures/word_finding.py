"""Signs of trouble in finding words or keeping track, each with the words that show it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rapidfuzz import fuzz

from clinic.core.lexicon import is_fragment
from clinic.core.signs import Sign
from clinic.core.transcript import Role
from clinic.dialogue.sentences import Dialogue, Sentence
from clinic.languages import Language
from clinic.measures.findings import Finding, make_finding

_MIN_QUESTION_WORDS, _MAX_SUPPLIED_WORDS = 3, 5
_MIN_WORDS_BETWEEN_ASKINGS = 8  # Asking again at once is only insisting.
_RECENT_SENTENCES = 4  # A word search earlier in a turn has been given up, or has ended.
_SAME_WORD = 80  # Percent alike in spelling.

Sentences = list[Sentence]
"""The sentences of one turn."""


def find_signs(dialogue: Dialogue) -> list[Finding]:
    """Find every sign of word-finding trouble."""
    turns = dialogue.turns
    language, turns_with = dialogue.language, _select_turns_by_phrase(dialogue, turns)
    searches = [
        each
        for turn in turns_with[Sign.WORD_SEARCH]
        for each in _find_word_searches(dialogue, turn)
    ]
    searched = {finding.quote[-1] for finding in searches}
    not_known = (
        each for turn in turns_with[Sign.DONT_KNOW] for each in _find_dont_knows(turn, language)
    )
    dont_knows = [each for each in not_known if each.quote[-1] not in searched]
    return [
        *searches,
        *dont_knows,
        *(
            each
            for turn in turns_with[Sign.EMPTY_WORD]
            for each in _find_empty_words(dialogue, turn)
        ),
        *_find_repeated_questions(dialogue, searched),
        *_find_answered_by_others(dialogue, turns, {finding.quote[-1] for finding in dont_knows}),
        *_find_words_supplied(dialogue, turns, searched),
    ]


def _select_turns_by_phrase(
    dialogue: Dialogue, turns: Sequence[Sentences]
) -> dict[Sign, list[Sentences]]:
    """List for each sign the turns that hold one of its phrases, which few turns do.

    After a correction, only the turns whose words changed are searched again.
    """
    texts = [tuple([sentence.text for sentence in turn]) for turn in turns]
    possible = dialogue.transcript.memo.map(_list_possible_signs, texts, dialogue.language)
    selected: dict[Sign, list[Sentences]] = defaultdict(list)
    for turn, signs in zip(turns, possible, strict=True):
        for sign in signs:
            selected[sign].append(turn)
    return selected


def _list_possible_signs(texts: tuple[str, ...], language: Language) -> tuple[Sign, ...]:
    """List the signs that have a phrase in any of these sentences, whatever its context."""
    phrases = language.phrases
    patterns = (
        (Sign.WORD_SEARCH, phrases.word_search),
        (Sign.WORD_SEARCH, phrases.word_is_lost),
        (Sign.DONT_KNOW, phrases.opens_not_knowing),
        (Sign.DONT_KNOW, phrases.only_not_knowing),
        (Sign.EMPTY_WORD, phrases.empty_word),
    )
    return tuple({sign for sign, pattern in patterns if any(map(pattern.regex.search, texts))})


def is_unfinished(dialogue: Dialogue, position: int) -> bool:
    """Say whether the speaker's utterance is left hanging at this word."""
    text, language = dialogue.transcript.words[position].text, dialogue.language
    word = language.normalise(text)
    if language.ends_sentence(text):
        return "?" not in text and text.islower() and word in language.words.never_last
    breaks_off = is_fragment(text) or text.endswith(("..", "…", "—", "--"))
    ends_utterance = dialogue.transcript.tags[position].ends_utterance
    needs_more = word in language.words.never_last or word in language.words.rarely_last
    return breaks_off or needs_more or word in language.fillers or not ends_utterance


def _find_word_searches(dialogue: Dialogue, turn: Sentences) -> Iterator[Finding]:
    lists, phrases = dialogue.language.words, dialogue.language.phrases
    # From a clinician who then waits, "What is it called?" is a real question.
    is_clinicians = dialogue.roles.get(turn[0].speaker) is Role.CLINICIAN
    is_stuck = False
    for sentence in turn:
        if is_clinicians and sentence.is_question and sentence is turn[-1]:
            continue
        searches = list(sentence.matches(phrases.word_search.regex))
        for positions in sentence.matches(phrases.word_is_lost.regex):
            before = sentence.words[: sentence.positions.index(positions[0])]
            said = [word for word in before if word not in lists.acknowledgements | lists.replies]
            follows_a_gap = said[-1] in lists.determiners if said else is_stuck
            if follows_a_gap:
                searches.append(positions)
        for positions in searches:
            yield make_finding(sentence, Sign.WORD_SEARCH, positions)
        is_stuck = bool(searches) or not lists.determiners.isdisjoint(sentence.words[-1:])


def _find_empty_words(dialogue: Dialogue, turn: Sentences) -> Iterator[Finding]:
    taken_back = dialogue.transcript.reparandum_words
    for sentence in turn:
        for positions in sentence.matches(dialogue.language.phrases.empty_word.regex):
            if positions[0] not in taken_back:
                yield make_finding(sentence, Sign.EMPTY_WORD, positions)


def _find_dont_knows(turn: Sentences, language: Language) -> Iterator[Finding]:
    pattern = language.phrases.opens_not_knowing
    for sentence in turn:
        for positions in sentence.matches(pattern.regex):
            yield make_finding(sentence, Sign.DONT_KNOW, positions)
        if not _only_acknowledges(sentence, language):
            pattern = language.phrases.only_not_knowing


def _only_acknowledges(sentence: Sentence, language: Language) -> bool:
    return language.words.acknowledgements.issuperset(sentence.words)


def _topic(words: Iterable[str], language: Language) -> set[str]:
    """Return the stems of the words that say what a sentence is about."""
    return {language.stem(word) for word in words if word not in language.conversational}


def _question_topic(words: tuple[str, ...], language: Language) -> frozenset[str]:
    """Return what a question asks about, or nothing if it is too short to tell."""
    if len(words) < _MIN_QUESTION_WORDS:
        return frozenset()
    topic = _topic(words, language)
    if len(topic) == 1:  # "Where is Susan?" is not "How is Susan?"
        question_words = language.words.question_words.intersection(words)
        topic.update(map(language.phrases.clitic.remove, question_words))
    return frozenset(topic)


def _find_repeated_questions(dialogue: Dialogue, searched: set[int]) -> Iterator[Finding]:
    """Find each time after the first that a speaker asks about the same things."""
    last_asked: dict[tuple[str, frozenset[str]], Sentence] = {}
    questions = [each for each in dialogue.sentences if each.is_question]
    wordings = [tuple(question.words) for question in questions]
    topics = dialogue.transcript.memo.map(_question_topic, wordings, dialogue.language)
    for sentence, topic in zip(questions, topics, strict=True):
        if not topic or sentence.last in searched:
            continue
        key = sentence.speaker, topic
        earlier, last_asked[key] = last_asked.get(key), sentence
        if earlier and sentence.positions[0] - earlier.last > _MIN_WORDS_BETWEEN_ASKINGS:
            yield make_finding(sentence, Sign.REPEATED_QUESTION)


def _find_answered_by_others(
    dialogue: Dialogue, turns: Sequence[Sentences], not_known: set[int]
) -> Iterator[Finding]:
    """Find where a companion answers before the patient does, or once the patient has passed."""
    roles = dialogue.roles
    companions = {speaker for speaker, role in roles.items() if role is Role.OTHER}
    their_turns = [number for number, turn in enumerate(turns) if turn[0].speaker in companions]
    # The question is in the turn before the companion's, or the patient's reply lies between.
    for number in sorted({own - back for own in their_turns for back in (1, 2) if own >= back}):
        turn = turns[number]
        questions = [sentence for sentence in turn[-2:] if sentence.last in dialogue.asked]
        if not questions or roles.get(turn[0].speaker) is not Role.CLINICIAN:
            continue
        asked = dialogue.asked[questions[-1].last]
        if roles.get(asked) is not Role.PATIENT:
            continue
        reply, following = _turn_at(turns, number + 1), _turn_at(turns, number + 2)
        if reply and following and reply[0].speaker == asked:
            if not _passes(dialogue, questions[-1], reply, following[0], not_known):
                continue
            reply = following
        is_companions = reply and roles.get(reply[0].speaker) is Role.OTHER
        if is_companions and _is_an_answer(reply[0], dialogue.language):
            quote = range(questions[-1].positions[0], reply[0].last + 1)
            yield Finding(Sign.ANSWERED_BY_ANOTHER, asked, reply[0].positions, quote)


def _turn_at(turns: Sequence[Sentences], number: int) -> Sentences:
    """Return a turn's sentences, or none if the conversation ends before it."""
    return turns[number] if number < len(turns) else []


def _passes(
    dialogue: Dialogue,
    question: Sentence,
    reply: Sentences,
    following: Sentence,
    not_known: set[int],
) -> bool:
    """Say whether the patient's reply leaves the question for the `following` speaker."""
    language = dialogue.language
    does_not_know = any(sentence.last in not_known for sentence in reply)
    if not reply[-1].is_question:
        return does_not_know or all(_only_acknowledges(each, language) for each in reply)
    # Whoever speaks of the patient as "he" or "she" is answering the clinician, not the patient.
    if does_not_know and not language.words.third_person_subject.isdisjoint(following.words):
        return True
    return _hands_over(dialogue, question, reply, not_known)


def _hands_over(
    dialogue: Dialogue, question: Sentence, reply: Sentences, not_known: set[int]
) -> bool:
    """Say whether the reply's closing question passes the clinician's on, and is no new one.

    Asked her age, a patient hands over with "How old am I, Susan?", but not with "Have we paid?"
    """
    language = dialogue.language
    *earlier, own = reply
    if language.phrases.request.is_in(own.text):
        return False
    words = own.words
    if len(words) > 1 and dialogue.transcript.words[own.positions[-2]].text.endswith(","):
        words = words[:-1]  # Whom they turn to, such as "Susan" or "love".
    topic, asked_about = _topic(words, language), _topic(question.words, language)
    question_words = language.words.question_words.intersection(words)
    if not all(_only_acknowledges(s, language) or s.last in not_known for s in earlier):
        # They have tried an answer, so only the same question again hands it over.
        return topic <= asked_about and bool(topic or question_words)
    is_about_oneself = not language.words.first_person_subject.isdisjoint(words)
    asks_the_same = is_about_oneself and not question_words.isdisjoint(question.words)
    return not topic or bool(topic & asked_about) or asks_the_same


def _is_an_answer(sentence: Sentence, language: Language) -> bool:
    is_short = len(sentence.words) <= _MAX_SUPPLIED_WORDS
    is_prompt = is_short and language.phrases.encouragement.is_in(sentence.text)
    return not (sentence.is_question or is_prompt or _only_acknowledges(sentence, language))


def _find_words_supplied(
    dialogue: Dialogue, turns: Sequence[Sentences], searched: set[int]
) -> Iterator[Finding]:
    """Find where someone says a word for a speaker who is searching, or has left a gap."""
    language, lists = dialogue.language, dialogue.language.words
    for turn, offer, following in zip(turns, turns[1:], [*turns[2:], []], strict=False):
        stuck, offered = turn[-1], offer[0]
        if len(offer) > 1 or len(offered.words) > _MAX_SUPPLIED_WORDS or not stuck.words:
            continue
        content_words = set(offered.words) - language.conversational
        if not content_words:
            continue
        is_searching = any(sentence.last in searched for sentence in turn[-_RECENT_SENTENCES:])
        if not (is_searching or is_unfinished(dialogue, stuck.last)):
            continue
        new_words = {w for w in content_words if not _was_said(w, turn)}
        if not new_words or language.phrases.encouragement.is_in(offered.text):
            continue
        is_taken_up = following and following[0].speaker == stuck.speaker
        is_taken_up = is_taken_up and not new_words.isdisjoint(following[0].words)
        asks = offered.words[0] in lists.inverted_verbs or lists.question_words.count_in(
            offered.words
        )
        if (is_searching or is_taken_up) and not asks:
            quote = range(stuck.positions[0], offered.last + 1)
            yield Finding(Sign.WORD_SUPPLIED, stuck.speaker, offered.positions, quote)


def _was_said(word: str, turn: Sentences) -> bool:
    """Say whether an offered word only echoes one of the speaker's own last sentence."""
    return any(fuzz.ratio(word, own) >= _SAME_WORD for own in turn[-1].words)
