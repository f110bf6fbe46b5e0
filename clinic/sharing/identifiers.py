"""Finds the identifiers in one visit's words and comment. Review and the share both ask here."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from clinic.core import edits
from clinic.core.administrations import Reason, TestKind
from clinic.core.analysis import Analysis
from clinic.core.facts import Standing
from clinic.core.lexicon import is_word
from clinic.core.sharing import Identifier
from clinic.core.statements import Topic
from clinic.languages import ENGLISH
from clinic.sharing.finding.cues import cues_of
from clinic.sharing.finding.search import Mention, name_parts, phrase_of, search
from clinic.sharing.finding.talk import Talk
from clinic.sharing.labels import is_identifying_column
from clinic.sharing.plain import is_plain_word, is_role_word

_COMMENT = "\n"  # Stands for the comment's speaker. No speaker's name holds a line break.
_SHORTEST_HINT = 3  # Letters.


@dataclass(frozen=True)
class Identifiers:
    """What has to be replaced in a visit."""

    texts: tuple[str, ...]
    """The transcript's words, and after them the comment's."""
    mentions: tuple[Mention, ...]
    """Their places are in `texts`, so a spoken word's is its position."""


def why_no_words(analysis: Analysis) -> str:
    """Say why names can't be searched for in a visit, so that no word is shared, or else ""."""
    version, language = analysis.version, analysis.version.speech.language
    if version.standing(Topic.LANGUAGE) is Standing.OPEN:
        return "It is not sure which language was spoken"
    if not language.models.name_recogniser:
        return f"{language.name} has no name recogniser"
    return ""


def has_shareable_words(analysis: Analysis) -> bool:
    return not why_no_words(analysis)


def searched_texts(analysis: Analysis) -> tuple[str, ...]:
    version = analysis.version
    return (*(word.text for word in version.speech.words), *version.comment.split())


def find_identifiers(analysis: Analysis, names: Collection[str] = ()) -> Identifiers:
    """Search a visit whose words can be shared. `names` are any more that its clinic knows."""
    version, texts = analysis.version, searched_texts(analysis)
    words, language = version.speech.words, version.speech.language
    speakers = [*(word.speaker for word in words), *[_COMMENT] * (len(texts) - len(words))]
    # In a comment, what stands in brackets is text like any other.
    places = [n for n, text in enumerate(texts) if is_word(text) or n >= len(words)]
    talk = Talk([texts[n] for n in places], [speakers[n] for n in places], language)

    verdicts: dict[str, Identifier | None] = {}
    code = phrase_of(language.tokens(analysis.visit.patient), language)
    if any(map(str.isdigit, code)) and len(code) >= _SHORTEST_HINT:
        verdicts[code] = Identifier.NUMBER
    known = {*known_names(analysis), *(part for name in names for part in proper_parts(name))}
    answers = set(_category_answers(analysis))
    harmless = {place for place, position in enumerate(places) if position in answers}
    found = search(talk, known, {**verdicts, **version.name_verdicts}, harmless)
    mentions = (each._replace(places=tuple(places[n] for n in each.places)) for each in found)
    return Identifiers(texts, tuple(mentions))


def known_names(analysis: Analysis) -> set[str]:
    """Collect the words that a visit's speakers, details and files show to be someone's name."""
    provenance, first = analysis.provenance, analysis.unedited or analysis
    people = [*analysis.version.roles, *first.version.roles, *provenance.statements.roles]
    people += [edit.name for edit in analysis.edits if isinstance(edit, edits.Rename)]
    hints = [analysis.recording, provenance.part, str(provenance.settings.get("path", ""))]
    hints += [file.name for file in provenance.inputs]
    for visit in (analysis.visit, provenance.stated_visit):
        people.append(visit.examiner)
        (hints if any(map(str.isdigit, visit.patient)) else people).append(visit.patient)
        for heading, cell in visit.columns:
            if heading.endswith("name") and is_identifying_column(heading):
                people.append(cell)
            elif is_identifying_column(heading):
                hints.append(cell)
    # A speaker called Hope is a person, but a file called "hope interview" may be about anything.
    hinted = (part for hint in hints for part in proper_parts(hint) if len(part) >= _SHORTEST_HINT)
    return {
        *(part for person in people for part in proper_parts(person)),
        *(part for part in hinted if not is_plain_word(part)),
    }


def proper_parts(name: str) -> Iterator[str]:
    """Yield the words of a name, without any such as "Dr", "wife" or "the"."""
    cues = cues_of(ENGLISH)
    for part in name_parts(name):
        is_small = part in ENGLISH.conversational and part not in cues.small_names
        is_role = is_role_word(part) and not (part == "pat" and "Pat" in name)
        if not (is_small or is_role or part in cues.titles or part in cues.label_words):
            yield part


def _category_answers(analysis: Analysis) -> Iterator[int]:
    """Yield the positions of the answers that are on clinic's own lists, such as "Dalmatian"."""
    for score in analysis.scores:
        if score.test.kind is TestKind.CATEGORY:
            valid = (answer for answer in score.answers if answer.reason is Reason.VALID)
            yield from (position for answer in valid for position in answer.positions)
