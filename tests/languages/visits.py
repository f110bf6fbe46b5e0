"""One invented consultation in each language, with what the patient's row must hold."""

from typing import NamedTuple


class Visit(NamedTuple):
    clinician: str
    patient: str
    turns: tuple[str, ...]
    """The clinician speaks first, and they take turns. The patient says two filled pauses, one
    exact repeat, and one cut-off word that the next word doesn't complete."""
    animals: str
    """Four different animals, and the first of them again."""

    def labelled(self, clinician="", patient=""):
        names = (clinician or self.clinician, patient or self.patient)
        return [(names[number % 2], text) for number, text in enumerate(self.turns)]


VISITS = {
    "de": Visit(
        "Ärztin",
        "Patient",
        (
            "Guten Morgen. Was führt Sie heute zu mir?",
            "Ähm, ich ich vergesse so viel, und mein Mann sagt, er macht sich Sorgen.",
            "Seit wann ist das so?",
            "Seit dem, äh, Wi- Sommer, glaube ich. Es geht um 2 Jahre.",
            "Und schlafen Sie gut?",
            "Ja, meistens schon.",
        ),
        "Hund, Katze, äh, ein Pferd, Eisbär, Hunde.",
    ),
    "fr": Visit(
        "Médecin",
        "Patiente",
        (
            "Bonjour. Qu'est-ce qui vous amène aujourd'hui ?",
            "Euh, je je perds mes mots, et mon mari a eu peur.",
            "Depuis quand est-ce que ça dure ?",
            "Depuis le, euh, prin- mois de juin. Ça fait 2 ans.",
            "Et vous dormez bien ?",
            "Oui, en général.",
        ),
        "Chien, chat, euh, un cheval, ours polaire, chiens.",
    ),
    "es": Visit(
        "Doctora",
        "Paciente",
        (
            "Buenos días. ¿Qué le trae por aquí?",
            "Eh, se me me olvidan las cosas, y a mi marido le preocupa este problema.",
            "¿Desde cuándo le pasa?",
            "Desde el, em, invi- verano, creo. Hace 2 años.",
            "¿Y duerme bien?",
            "Sí, casi siempre.",
        ),
        "Perro, gato, eh, un caballo, oso polar, perros.",
    ),
    "pt": Visit(
        "Médica",
        "Paciente",
        (
            "Bom dia. O que a traz aqui hoje?",
            "Éh, eu eu esqueço as coisas em casa, e isso é um problema.",
            "Desde quando isso acontece?",
            "Desde o, ahn, inve- verão, acho. Faz 2 anos.",
            "E dorme bem?",
            "Sim, quase sempre.",
        ),
        "Cachorro, gato, éh, um cavalo, urso polar, cachorros.",
    ),
    "zh": Visit(
        "王医生",
        "患者",
        (
            "早上好。您今天哪里不舒服？",
            "呃，我我最近总是忘事，我先生很担心那个问题。",
            "这种情况有多久了？",
            "从，那个，去年冬-夏天开始的。有2年了。",
            "睡眠好不好？",
            "还可以，一般都很好。",
        ),
        "狗，猫，呃，还有马，北极熊，狗。",
    ),
}
