"""The storage that the app's models and reference groups share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from clinic.core.errors import InputError
from clinic.system.files import staged, write_files, writing_to
from clinic.workspace.store import Workspace

Item = TypeVar("Item")
_IN_BIN = "in-bin"  # A file of this name in an item's folder.


class Shelf(ABC, Generic[Item]):
    """A collection of items with a folder each, of which one may be applied and any binned.

    An item's key is its folder's name. Repeating any action has no further effect.
    """

    noun: ClassVar[str]
    """What messages call an item."""
    folder_name: ClassVar[str]
    file_name: ClassVar[str]
    """The file that every item's folder has."""
    setting: ClassVar[str]
    """The workspace's setting that holds the key of the applied item."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._folder = workspace.folder / self.folder_name

    @abstractmethod
    def load(self, key: str) -> Item: ...

    def folder_of(self, key: str) -> Path:
        return self._folder / key

    def all(self, *, in_bin: bool = False) -> dict[str, Item]:
        """Load the items outside the bin, or else those in it, the newest first."""
        paths = self._folder.glob(f"*/{self.file_name}")
        keys = (path.parent.name for path in sorted(paths, key=lambda path: -path.stat().st_mtime))
        return {key: self.load(key) for key in keys if self._is_in_bin(key) == in_bin}

    @property
    def active_key(self) -> str:
        """Return the applied item's key, or an empty one if none is applied or it has gone."""
        key = self._workspace.setting(self.setting)
        return key if key and self._is_usable(key) else ""

    def active(self) -> Item | None:
        key = self.active_key
        return self.load(key) if key else None

    def activate(self, key: str) -> None:
        """Apply an item, or with an empty key none."""
        if key and not self._is_usable(key):
            raise InputError(f"this {self.noun} was deleted, so it can't be applied")
        self._workspace.set_setting(self.setting, key)

    def deactivate(self, key: str) -> None:
        if key == self.active_key:
            self.activate("")

    def put_in_bin(self, key: str) -> None:
        self.deactivate(key)
        if self.folder_of(key).exists():
            write_files(self.folder_of(key), {_IN_BIN: b""})

    def require(self, key: str) -> None:
        """Raise `InputError` if the item was erased."""
        if not self.folder_of(key).exists():
            raise InputError(f"this {self.noun} was deleted for good")

    def restore(self, key: str) -> None:
        self.require(key)
        with writing_to(self._folder):
            (self.folder_of(key) / _IN_BIN).unlink(missing_ok=True)

    def erase(self, keys: Iterable[str]) -> None:
        """Remove these items from the disk, skipping any that is not in the bin."""
        for key in filter(self._is_in_bin, keys):
            # Moved first, so that a kill can't leave half an item that has lost its mark.
            with writing_to(self._folder), staged(self._folder, {}) as aside:
                self.folder_of(key).rename(aside / key)

    def _is_usable(self, key: str) -> bool:
        return (self.folder_of(key) / self.file_name).exists() and not self._is_in_bin(key)

    def _is_in_bin(self, key: str) -> bool:
        return (self.folder_of(key) / _IN_BIN).exists()
