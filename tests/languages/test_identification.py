import pytest

import clinic
from clinic.core.transcript import Transcript, Word
from clinic.languages.identification import foreign_words
from clinic.report.summary import account_html
from clinic.training.corpora.unlabelled import read_primock
from tests.builders import CASES, write_csv

BEFORE, AFTER = "Well, I went out in the morning, I think.", "And then I came home and had my tea."
FOREIGN = [
    "Ayer fui al, este, al mercado con mi hija, y compramos, eh, compramos las cosas para la cena.",
    "Ik ben gisteren naar de markt geweest met mijn dochter en we hebben wat groente gekocht.",
    "Ich war gestern mit meiner Tochter auf dem Markt und dann haben wir, äh, zusammen gekocht.",
    "Je suis allée au marché avec ma fille et puis, euh, on a acheté des légumes pour le soir.",
    "Main kal apni beti ke saath bazaar gaya tha aur humne raat ke khane ke liye sabzi kharidi.",
    "Es i i'r farchnad ddoe gyda fy merch a phrynon ni fwyd ar gyfer swper heno.",
    "Wczoraj poszłam z córką na targ i kupiłyśmy warzywa na obiad, a potem wróciłyśmy.",
    "我昨天和女儿去了市场，我们买了晚饭的菜，然后回家。",
]
ENGLISH = [
    "Dog. Cat. Horse. Cow. Zebra. Llama. Alpaca. Armadillo. Iguana. Puma. Gorilla. Koala. Impala. "
    "Hyena. Emu. Gnu. Okapi. Chinchilla. Anaconda. Cobra. Flamingo. Orangutan. Hippopotamus.",
    "Ramipril, atorvastatin, bisoprolol, metformin, donepezil, memantine, omeprazole, apixaban.",
    "Maria, Giuseppe, Antonio, Francesca, Luigi, Giovanni, Paolo, Lucia, Marco, Elena and Chiara.",
    "Pa ta ka pa ta ka pa pa pa ta ta ta ka ka ka pataka pataka pataka.",
    "Aye, ah dinnae ken whit ye mean, hen, ah cannae mind, it wis a wee bairn doon the toon.",
    "It's a sool, a stoop, and the kitsen is flubbing and the mubber is dorring the tisses.",
    "We had paella and, uh, patatas bravas, and then it was hasta la vista.",
]


@pytest.fixture(scope="module")
def found(tagger):
    knows = tagger.model.featurise.knows

    def foreign_text(text):
        words = tuple(Word(word, "P") for word in text.split())
        return " ".join(words[i].text for i in sorted(foreign_words(Transcript(words), knows)))

    return foreign_text


@pytest.mark.parametrize("stretch", FOREIGN)
def test_a_stretch_of_another_language_is_found_exactly(found, stretch):
    assert found(f"{BEFORE} {stretch} {AFTER}") == stretch


@pytest.mark.parametrize("answer", ENGLISH)
def test_lists_dialect_and_paraphasias_are_english(found, answer):
    assert found(f"{BEFORE} {answer} {AFTER}") == ""
    assert found(answer) == ""


def invented(name):
    return (CASES / "english" / f"{name}.txt").read_text("utf-8").splitlines()[1:]


@pytest.mark.parametrize("answer", invented("jargon_and_dialect"), ids=lambda answer: answer[:20])
def test_jargon_latin_names_and_creoles_are_english(found, answer):
    assert found(f"{BEFORE} {answer} {AFTER}") == ""
    assert found(answer.replace(",", "")) == ""


def test_of_held_out_answers_only_imitations_of_a_language_are_lost(found):
    answers = invented("jargon_and_dialect_test")
    lost = [each for each in answers if found(each) or found(each.replace(",", ""))]
    assert len(answers) == 26
    assert {each.split()[0] for each in lost} <= {"La", "Ich", "Chez"}


@pytest.mark.parametrize("name", ["jargon_dense", "latin_med", "patois"])
def test_every_word_of_such_a_visit_counts(name):
    path = CASES / "talk" / f"{name}.txt"
    turns = [line.split()[1:] for line in path.read_text().splitlines() if line[0] == "P"]
    analysis = clinic.analyze(path)
    assert not analysis.left_out
    assert analysis.patient.measures["words"] == sum(map(len, turns))


@pytest.mark.parametrize(
    ("question", "code"), [("Tiere, bitte.", "de"), ("Tell me all the animals you can.", "en")]
)
def test_a_list_is_german_only_if_the_examiner_speaks_no_english_either(tmp_path, question, code):
    animals = "Hund, Katze, Maus, äh, Pferd, Kuh, Tiger, Elefant, Zebra, Giraffe, Ratte, Gorilla."
    rows = [("speaker", "text"), ("Doctor", question), ("Patient", animals)]
    path = write_csv(tmp_path / "visit.csv", rows)
    assert clinic.analyze(path).transcript.language.code == code


def test_a_list_of_animals_without_punctuation_is_english(found):
    assert found(ENGLISH[0].replace(".", "").lower()) == ""


def test_nothing_in_the_consultations_is_taken_for_another_language(found, data):
    streams = read_primock(data / "primock57.tar.xz")
    assert len(streams) == 90
    assert {found(" ".join(token.text for token in stream)) for stream in streams} == {""}


def test_a_patients_spanish_is_left_out_and_that_is_said():
    analysis = clinic.analyze(CASES / "bilingual.txt")
    assert analysis.patient.measures["words"] == 10
    assert analysis.patient.screen.verdict == "not_assessed"
    assert "101 words of the visit that are not English" in account_html(analysis)
