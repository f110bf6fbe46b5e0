"""The AMI meeting corpus's disfluency annotations, mapped onto Switchboard's scheme."""

import re
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from clinic.core.marks import Bracket, Marked, MarkedSide
from clinic.training.corpora.labels import LabelledSide, keep_only_repair_labels, labelled_sides
from clinic.training.corpora.source import corpus_files

_NITE = "{http://nite.sourceforge.net/}"
_EDIT_TERMS = ("hesit", "dm", "eet")
# "mistake", "omiss" and "order" mark grammar that the speaker never corrected.
_REPAIRS = ("repeat", "replace", "restart", "insert", "delete", "repair")
# A series is four meetings of the same people, so no speaker is in two splits.
_SPLITS = {"ES2002": "test", "TS3007": "test", "IS1009": "heldout"}


def read_meetings(source: Path, split: str, *, fragments: bool = False) -> list[LabelledSide]:
    """Read each annotated speaker of "train", "heldout" or "test". A sentence is an utterance."""
    files = corpus_files(source, "*.disfluency.xml", "*.words.xml", "dsfl-types.xml")
    types = ElementTree.fromstring(files["dsfl-types.xml"]).iter()
    names = {node.attrib[f"{_NITE}id"]: node.attrib["name"] for node in types}
    meetings: dict[str, dict[str, MarkedSide]] = defaultdict(dict)
    for name, content in files.items():
        series = name[: len("ES2002")]
        if name.endswith(".disfluency.xml") and _SPLITS.get(series, "train") == split:
            meeting, speaker = name.split(".")[:2]
            words = files[f"{meeting}.{speaker}.words.xml"]
            meetings[meeting][speaker] = _parse_side(words, content, names)
    return [
        keep_only_repair_labels(side)
        for name, sides in meetings.items()
        for side in labelled_sides(name, sides, fragments=fragments)
    ]


def _parse_side(words_xml: bytes, marks_xml: bytes, names: dict[str, str]) -> MarkedSide:
    """Parse one speaker's words and disfluency annotations from their two XML files."""
    side = MarkedSide()
    before: dict[str, tuple[int, int]] = {}  # How many words there are before and after each node.
    for node in ElementTree.fromstring(words_xml):
        count = len(side.words)
        if node.get("punc"):
            if side.words and node.text in (".", "?", "!", ","):
                side.words[-1].text += node.text
                side.words[-1].ends_utterance |= node.text != ","
        elif node.tag == "w" and node.text:
            start, end = (
                float(t) if (t := node.get(k)) else None for k in ("starttime", "endtime")
            )
            text = f"{node.text}-" if node.get("trunc") else node.text
            side.words.append(Marked(text, start=start, end=end))
        before[node.attrib[f"{_NITE}id"]] = count, len(side.words)

    def targets(link: ElementTree.Element) -> list[str]:
        return re.findall(r"id\((.+?)\)", link.attrib["href"])

    def kind(node: ElementTree.Element) -> str:
        link = node.find(f"{_NITE}pointer[@role='dsfl-type']")
        return "" if link is None else names[targets(link)[0]]

    def words(node: ElementTree.Element) -> list[Marked]:
        ranges = map(targets, node.iter(f"{_NITE}child"))
        return [w for ids in ranges for w in side.words[before[ids[0]][0] : before[ids[-1]][1]]]

    order = {word: position for position, word in enumerate(side.words)}
    for node in ElementTree.fromstring(marks_xml).iter("dsfl"):
        if kind(node) in _EDIT_TERMS:
            for word in words(node):
                word.edit_term = True
        elif kind(node) in _REPAIRS:
            parts = {
                kind(part): sorted(words(part), key=order.__getitem__)
                for part in node.findall("dsfl")
            }
            side.brackets.append(Bracket(parts.get("reparandum", []), parts.get("reparans", [])))
    return side
