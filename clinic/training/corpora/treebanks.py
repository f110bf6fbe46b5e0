"""The spoken treebanks of Universal Dependencies in French, German and Spanish."""

import re
import zlib
from collections import defaultdict
from functools import partial
from pathlib import Path

from clinic.core.marks import Marked, MarkedSide
from clinic.languages import Language
from clinic.training.corpora.conllu import Nodes, Sentence, add_sentence, parse_sentences
from clinic.training.corpora.labels import LabelledSide, drop_repair_end_labels, labelled_sides
from clinic.training.corpora.source import corpus_files

FILES = {
    "fr": ("fr_rhapsodie-*.conllu", "fr_parisstories-*.conllu"),
    "de": ("qtd_sagt-*.conllu",),
    "es": ("es_coser-*.conllu",),
}
# The markers that are edit terms where a treebank gives their first word the relation `discourse`.
_MARKERS = {
    "fr": "enfin|bah|ben|bon|hein|genre|quoi|bref|disons|hum|en fait",
    "de": "also|dings",
    "es": "bueno|pues|vamos|o sea",
}
_SAGT_FILLERS = {"eh": "äh", "em": "ähm", "ehım": "ähm"}  # Its typists spell them as in Turkish.
# Some treebanks spell out the two parts of a contraction, and don't say what was spoken.
_CONTRACTIONS = {
    **{("de", "le"): "du", ("de", "les"): "des", ("à", "le"): "au", ("à", "les"): "aux"},
    **{("zu", "dem"): "zum", ("zu", "der"): "zur", ("in", "dem"): "im", ("an", "dem"): "am"},
}
_CUT_OFF = re.compile(r"(?<=\w)(~|--)$")
_NUMBER_IN_DOCUMENT = re.compile(r"[-_]+\d+\D*$")


def read_treebanks(
    source: Path, language: Language, split: str | None = None
) -> list[LabelledSide]:
    """Read each speaker of a language's documents: all, or the half in "heldout" or "test"."""
    documents: dict[str, dict[str, MarkedSide]] = defaultdict(lambda: defaultdict(MarkedSide))
    for content in corpus_files(source, *FILES[language.code]).values():
        for sentence in parse_sentences(content.decode()):
            comments = sentence.comments
            name = _NUMBER_IN_DOCUMENT.sub("", comments["sent_id"])
            if split in (None, _split_of(name)) and not _is_mostly_turkish(sentence):
                side = documents[name][comments.get("speaker_id") or comments.get("speaker", "")]
                add_sentence(side, _as_written(sentence.nodes), partial(_mark, language=language))
    return [
        drop_repair_end_labels(side)
        for name, sides in documents.items()
        for side in labelled_sides(f"{name} ", sides, language=language)
    ]


def _split_of(document: str) -> str:
    return "test" if zlib.crc32(document.encode()) % 2 else "heldout"


def _is_mostly_turkish(sentence: Sentence) -> bool:
    """SAGT's speakers switch between German and Turkish, often within a sentence."""
    notes = " ".join(node.notes for node in sentence.nodes.values())
    return notes.count("Lang=tr") > notes.count("Lang=de")


def _as_written(nodes: Nodes) -> Nodes:
    """Spell cut-off words, fillers and contractions as a transcript would."""
    written = dict(nodes)
    for number, node in nodes.items():
        if not written[number].form:
            continue
        form, following = _CUT_OFF.sub("-", node.form).strip("¿¡"), nodes.get(number + 1)
        if "CSID=" in node.notes and node.pos == "INTJ":
            form = _SAGT_FILLERS.get(form.lower(), form)
        if following and following.pos == "DET" and (form, following.form) in _CONTRACTIONS:
            form = _CONTRACTIONS[form, following.form]
            written[number + 1] = following._replace(form="")
        written[number] = node._replace(form=form)
    return written


def _mark(nodes: Nodes, number: int, language: Language) -> Marked:
    node, markers = nodes[number], _MARKERS[language.code].split("|")

    def is_marker(first: int, last: int) -> bool:
        if first not in nodes or last not in nodes:
            return False
        phrase = " ".join(nodes[each].form.lower() for each in range(first, last + 1))
        return nodes[first].relation.startswith("discourse") and phrase in markers

    spans = (number, number), (number, number + 1), (number - 1, number)
    is_edit_term = language.is_filled_pause(node.form) or any(is_marker(*each) for each in spans)
    return Marked(node.form, pos=node.pos, edit_term=is_edit_term)
