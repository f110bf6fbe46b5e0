"""Loading the models of an analysis: those that a user chose, or those that a recipe names."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from clinic.cohort.classifier import Classifier
from clinic.core.errors import ClinicError, ModelError
from clinic.core.options import DEFAULT_TAGGER, TAGGERS, Options
from clinic.core.recipe import CHECKSUM_DIGITS, Component, Recipe
from clinic.screening.reference import Reference, shipped_folder
from clinic.system.files import file_digest, tagger_folder

if TYPE_CHECKING:
    from clinic.tagging.tagger import Tagger


@dataclass(frozen=True)
class Stages:
    """The models that turn a transcript into an analysis."""

    recipe: Recipe
    reference: Reference
    classifier: Classifier | None

    @classmethod
    def load(cls, options: Options) -> "Stages":
        tagger = tagger_component(options.tagger)
        shipped = shipped_folder(tagger.name if tagger.name in TAGGERS else DEFAULT_TAGGER)
        reference = Reference.load(Path(options.reference or shipped))
        if not options.screen_model:
            return cls(Recipe(tagger, reference.component), reference, None)
        folder = Path(options.screen_model)
        classifier = Classifier.load(folder)
        if options.model_outdated:
            classifier = replace(classifier, outdated=options.model_outdated)
        named = Component(classifier.name, classifier.checksum, str(folder.resolve()))
        return cls(Recipe(tagger, reference.component, classifier=named), reference, classifier)

    @property
    def tagger(self) -> "Tagger":
        return load_tagger(self.recipe.tagger)


def tagger_component(name: str | Path) -> Component:
    """The tagger of this name or in this folder, as it is now."""
    folder = tagger_folder(name)
    checksums = (folder_checksum(folder, files) for files in ("*.safetensors", "tagger.json"))
    return Component(folder.name, "+".join(checksums), "" if name in TAGGERS else str(folder))


@lru_cache(maxsize=2)
def load_tagger(component: Component) -> "Tagger":
    """The component holds a checksum, so a tagger that was trained again is loaded again."""
    from clinic.tagging.tagger import Tagger

    return Tagger.load(component.folder or component.name)


def nearest_tagger(recipe: Recipe) -> Component:
    """The tagger that is now where the recipe's was; failing that, the default."""
    own = recipe.tagger
    if own.folder and Path(own.folder).is_dir():
        return tagger_component(own.folder)
    return tagger_component(own.name if own.name in TAGGERS else DEFAULT_TAGGER)


def tagger_for(recipe: Recipe) -> tuple["Tagger", Component | None]:
    """The nearest tagger to the recipe's, and which one that is unless it is the very same."""
    present = nearest_tagger(recipe)
    # Some analyses know only the checksum of the weights, which comes first.
    is_own = present.checksum.startswith(recipe.tagger.checksum)
    return load_tagger(present), None if is_own else present


def classifier_for(recipe: Recipe) -> Classifier | None:
    """The recipe's own, if it has one and that is still where it was."""
    if not (recipe.classifier and recipe.classifier.folder):
        return None
    try:
        classifier = Classifier.load(Path(recipe.classifier.folder))
    except ClinicError:
        return None
    return classifier if classifier.checksum == recipe.classifier.checksum else None


def folder_checksum(folder: Path, pattern: str) -> str:
    """Of a model's files that match `pattern`."""
    try:
        paths = tuple(sorted(folder.glob(pattern)))
        states = tuple((path.stat().st_ctime_ns, path.stat().st_size) for path in paths)
        return _checksum(paths, states)
    except OSError as error:
        raise ModelError(f"{error.filename}: {error.strerror}") from error


@lru_cache(maxsize=16)
def _checksum(paths: tuple[Path, ...], states: object) -> str:
    """Weights take seconds to read, so that is done again only when their `states` change."""
    return file_digest(*paths)[:CHECKSUM_DIGITS]
