"""What is found in invented talk, as a typist writes it and as a recogniser may."""

from collections import Counter

import pytest

from clinic.core.lexicon import normalise
from clinic.languages import ENGLISH
from clinic.sharing.finding.search import search
from clinic.sharing.finding.talk import Talk
from tests.benchmarks.names import OTHER, find_replaced, read_calls

pytestmark = pytest.mark.slow

# A star marks each word that must go. Every other word must stay. A stroke changes the speaker.
CASES = [
    "My daughter *Susan took me to *Leeds on Monday, and we met *Priyanka *Venkataraman.",
    "Good morning, Mrs *Long. | It was a nice drive.",
    "My name is *Bill *Green, and I worked for *Boeing.",
    "It was *Marg-, uh, *M- *Margaret, *Margaret's sister.",
    "How do you spell it? | It's *S, *M, um, *Y, *double *T, *H.",
    "That is *O-K-A-F-O-R, with no other letter.",
    "It's *K *for *kite, *A *for *apple, *Y *as *in *yellow.",
    "Spell world backwards. | D, L, R, O, W.",
    "Ring me on *oh *one *one *three | Mm-hmm. | *four *nine *six, *double *oh, *two *one.",
    "What's your hospital number? | It's *RX4471.",
    "The postcode is *LS6 *2QT, I think.",
    "And your address? | *Nine *Mill *Road, um, *SE *fifteen *four *JX.",
    "We moved to *NW *three last year.",
    "It was ten thirty PM when I fell.",
    "Can you give me your date of birth for our records? | It is the *ninth of *June, "
    "*nineteen *sixty *two. | *Sixty *two, and you live alone.",
    "This is *Susan *Huntington, and her mum had Parkinson's.",
    "I live at *forty-two *Mill *Lane, in flat *three.",
    "We were on *Church *Road, which is busy.",
    "When were you born? | The *third of the *fourth, *nineteen *forty-eight.",
    "What's the date today? | It's the *twelfth of *March, I think.",
    "How old are you? | *Ninety-three. | And your wife? | She is eighty-nine.",
    "Write to *jo *dot *lee *at *post *dot *com if you like.",
    "I take two tablets, 500mg, and I, I, I had an M R I in 2019. So one may forget.",
    "I speak French, and my mum had a fall at Christmas.",
]


def read(case, write):
    tokens = [(n % 2, token) for n, turn in enumerate(case.split("|")) for token in turn.split()]
    texts = [write(token.lstrip("*")) for _, token in tokens]
    talk = Talk(texts, [str(speaker) for speaker, _ in tokens], ENGLISH)
    return talk, {place for place, (_, token) in enumerate(tokens) if token.startswith("*")}


def shown(talk, places):
    return " ".join("*" * (place in places) + text for place, text in enumerate(talk.texts))


def found(talk, known=(), verdicts=None):
    return {place for mention in search(talk, known, verdicts or {}) for place in mention.places}


@pytest.mark.parametrize("write", [str, normalise, str.upper], ids=["typed", "bare", "capitals"])
def test_each_kind_is_found_in_any_letter_case(write):
    results = [(talk, wanted, found(talk)) for talk, wanted in (read(c, write) for c in CASES)]
    wrong = [shown(talk, got) for talk, wanted, got in results if got != wanted]
    assert not wrong, "\n".join(wrong)


def test_what_only_a_typist_writes_is_found():
    case = "Mail *jo.lee@example.org or ring *0113-496-0021. Seen *12/03/2024, BP 120/80."
    talk, wanted = read(case, str)
    assert shown(talk, found(talk) - {7}) == shown(talk, wanted)


def test_a_typists_missing_capital_hides_no_name_and_a_drug_stays():
    talk, wanted = read("I told *zebulon and *Susan that the mirtazapine makes me sleepy.", str)
    assert shown(talk, found(talk)) == shown(talk, wanted)


def test_a_known_name_is_found_however_ordinary():
    talk, wanted = read("then *hope and *will came with *JOSÉ and the *hopes", str)
    assert found(talk, known={"hope", "will", "jose"}) == wanted


def test_keeping_an_address_does_not_bring_back_a_known_name_in_it():
    talk, wanted = read("I live at 12 *Thrumble Road.", str)
    verdicts = {"12 thrumble road": None, "road": None}
    assert found(talk, known={"thrumble"}, verdicts=verdicts) == wanted


def test_swne_test_calls_meet_the_targets(data):
    total, replaced = Counter(), Counter()
    for words in read_calls(data, "test"):
        total.update(word.group for word in words)
        replaced.update(words[i].group for i in find_replaced(words, as_typed=True))
    assert replaced["people"] >= 0.97 * total["people"] > 0
    assert replaced["places"] >= 0.9 * total["places"] > 0
    assert replaced[OTHER] <= 0.02 * total[OTHER]
