"""Loading the models of an analysis: those that a user chose, or those that a recipe names."""

import hashlib
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from clinic.cohort.classifier import Classifier
from clinic.core.analysis import Analysis
from clinic.core.errors import ClinicError, ModelError
from clinic.core.options import DEFAULT_TAGGER, Options
from clinic.core.recipe import CHECKSUM_DIGITS, Component, Recipe
from clinic.core.reference import Reference
from clinic.core.replacements import Replacement, ReplacementCause
from clinic.core.scores import RELEASED_RULES
from clinic.core.transcript import TaggedTranscript, Transcript
from clinic.languages import ENGLISH, Language, get_language
from clinic.pipeline.plain_tags import NO_TAGGER, tag_plainly
from clinic.pipeline.tagger_choice import choose_tagger
from clinic.scoring.marking.rules import rule_sets
from clinic.system.files import MODELS, TAGGER_SETTINGS, file_digest, shipped_taggers, tagger_folder

if TYPE_CHECKING:
    from clinic.tagging.tagger import Tagger

_RULES_EDITION = "edition 2"
"""Raise this whenever a change to the code may change a score. The data have their checksum."""
_SCORING_DATA = (
    "categories/{language}/**/*.*",
    "meanings/{language}.*",
    "pictures/*.toml",
    "norms/*.toml",
)
"""The files under models/ that marks and percentiles depend on, besides the rule sets."""
_FINDER_DATA = ("*.safetensors", "*.json", "*.toml")
_RELEASED_RECIPE = {"scoring_rules": Component("edition 1")}
"""What made the scores of an analysis whose recipe names no rules."""


@dataclass(frozen=True)
class ModelSet:
    """The models that turn a transcript into an analysis."""

    recipe: Recipe
    reference: Reference
    classifier: Classifier | None

    @classmethod
    def load(cls, options: Options, language: Language = ENGLISH) -> "ModelSet":
        """Load the models that the options choose. A language may have no tagger or reference."""
        chosen = choose_tagger(options.tagger, language)
        tagger = tagger_component(chosen) if chosen else NO_TAGGER
        reference = _choose_reference(options, language, tagger)
        rules = _installed_rules(language)
        recipe = Recipe(
            tagger,
            reference.component,
            language=language.code,
            word_lists=rules["word_lists"],
            task_model=rules.get("task_model"),
            scoring_rules=rules.get("scoring_rules"),
        )
        if not options.screen_model:
            return cls(recipe, reference, None)
        folder = Path(options.screen_model)
        classifier = Classifier.load(folder)
        if options.model_outdated:
            classifier = replace(classifier, staleness=options.model_outdated)
        named = Component(classifier.name, classifier.checksum, str(folder.resolve()))
        return cls(replace(recipe, classifier=named), reference, classifier)

    @property
    def tagger(self) -> "Tagger":
        return load_tagger(self.recipe.tagger)

    def tag(self, transcript: Transcript) -> TaggedTranscript:
        if self.recipe.tagger == NO_TAGGER:
            return tag_plainly(transcript)
        return self.tagger.tag_transcript(transcript)


def _choose_reference(options: Options, language: Language, tagger: Component) -> Reference:
    if options.reference:
        return Reference.load(Path(options.reference))
    if not language.models.reference:
        return Reference()
    name = tagger.name if tagger.name in language.models.taggers else language.models.tagger
    return Reference.load(MODELS / language.models.reference / name)


@cache
def _installed_rules(language: Language) -> dict[str, Component]:
    """Name a language's installed word lists, task model and scoring rules, by recipe field."""
    word_lists = {"word_lists": Component(language.code, language.checksum[:CHECKSUM_DIGITS])}
    if not language.models.test_finder:
        return word_lists
    finder = MODELS / language.models.test_finder
    finder_files = [path for pattern in _FINDER_DATA for path in sorted(finder.glob(pattern))]
    patterns = (pattern.format(language=language.code) for pattern in _SCORING_DATA)
    tables = [path for pattern in patterns for path in sorted(MODELS.glob(pattern))]
    checksums = [file_digest(*tables), *(rules.checksum for rules in rule_sets().values())]
    rules_checksum = hashlib.sha256(" ".join(checksums).encode()).hexdigest()
    return word_lists | {
        "task_model": Component(finder.name, file_digest(*finder_files)[:CHECKSUM_DIGITS]),
        "scoring_rules": Component(_RULES_EDITION, rules_checksum[:CHECKSUM_DIGITS]),
    }


def note_upgrades(analysis: Analysis) -> Analysis:
    """Note in an analysis which of its rules differ from those that are installed.

    The measures of each task are worked out whenever an analysis is shown, and unconfirmed scores
    at each edit. Its recipe keeps its own rules, so the note is there for as long as they differ.
    """
    recipe = analysis.provenance.recipe
    replacements = [
        each for each in analysis.replacements if each.cause is not ReplacementCause.UPGRADED
    ]
    for part, installed in _installed_rules(analysis.version.speech.language).items():
        own = getattr(recipe, part) or _RELEASED_RECIPE.get(part)
        if own is None or not (part == "word_lists" or _rests_on_rules(analysis)):
            continue
        if own.name != installed.name or not installed.checksum.startswith(own.checksum):
            replacements.append(Replacement(ReplacementCause.UPGRADED, part, own, installed))
    return replace(analysis, replacements=tuple(replacements))


def _rests_on_rules(analysis: Analysis) -> bool:
    """Say whether other rules than an analysis's own may change its tasks or its scores."""
    version = analysis.version
    if version.released and version.tasks != version.runs_of(version.stretch_names):
        return True
    marked = (score for score in analysis.scores if score.rules not in ("", RELEASED_RULES))
    return not all(score.is_confirmed for score in marked)


def tagger_component(name: str | Path) -> Component:
    """Identify the tagger of this name, or in this folder, by its present checksums."""
    folder = tagger_folder(name)
    checksums = (folder_checksum(folder, files) for files in ("*.safetensors", TAGGER_SETTINGS))
    is_shipped = name in shipped_taggers()
    return Component(folder.name, "+".join(checksums), "" if is_shipped else str(folder))


@lru_cache(maxsize=2)
def load_tagger(component: Component) -> "Tagger":
    """Load a tagger. One that was trained again has another checksum, so it is loaded again."""
    from clinic.tagging.tagger import Tagger

    return Tagger.load(component.folder or component.name)


def nearest_tagger(recipe: Recipe) -> Component:
    """Identify the tagger that is now where the recipe's was, or else its language's default."""
    own = recipe.tagger
    if own.folder and Path(own.folder).is_dir():
        return tagger_component(own.folder)
    models = get_language(recipe.language).models
    if own.name in models.taggers:
        return tagger_component(own.name)
    return tagger_component(models.tagger or DEFAULT_TAGGER)


def tagger_for(recipe: Recipe) -> tuple["Tagger", Component | None]:
    """Load the nearest tagger to the recipe's, and name it if it is a substitute."""
    present = nearest_tagger(recipe)
    # Some analyses know only the checksum of the weights, which comes first.
    is_own = present.checksum.startswith(recipe.tagger.checksum)
    return load_tagger(present), None if is_own else present


def classifier_for(recipe: Recipe) -> Classifier | None:
    """Load the recipe's classifier, if it has one and that is still where it was."""
    if not (recipe.classifier and recipe.classifier.folder):
        return None
    try:
        classifier = Classifier.load(Path(recipe.classifier.folder))
    except ClinicError:
        return None
    return classifier if classifier.checksum == recipe.classifier.checksum else None


def folder_checksum(folder: Path, pattern: str) -> str:
    """Return one checksum for the files of a model's folder that match `pattern`."""
    try:
        paths = tuple(sorted(folder.glob(pattern)))
        states = tuple((path.stat().st_ctime_ns, path.stat().st_size) for path in paths)
        return _checksum(paths, states)
    except OSError as error:
        raise ModelError(f"{error.filename}: {error.strerror}") from error


@lru_cache(maxsize=16)
def _checksum(paths: tuple[Path, ...], states: object) -> str:
    """Read and hash the files. That takes seconds, so it is cached until their `states` change."""
    return file_digest(*paths)[:CHECKSUM_DIGITS]
