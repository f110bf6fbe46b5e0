"""The batteries that a clinic keeps in its workspace, each as its TOML file."""

from clinic.core.battery import Battery
from clinic.core.errors import ClinicError, InputError
from clinic.formats.text import read_text
from clinic.scoring.battery import check_battery, load_battery, parse_battery, write_battery
from clinic.system.files import staged, write_files, writing_to
from clinic.workspace.shelf import Shelf


class BatteryConflictError(ClinicError):
    """A battery was changed or deleted after the copy that was edited had been read."""

    def __str__(self) -> str:
        return (
            "this battery was changed or deleted in another tab, so your changes were not saved. "
            "To keep them, give it another name and save it as a new battery"
        )


class Batteries(Shelf[Battery]):
    """A workspace's own batteries. A visit keeps a copy of its battery, so edits don't reach it."""

    noun = "battery"
    folder_name = "batteries"
    file_name = "battery.toml"
    setting = "active_battery"

    def load(self, key: str) -> Battery:
        return load_battery(self.folder_of(key) / self.file_name)

    def save(self, key: str, battery: Battery, seen: Battery | None = None) -> None:
        """Store a battery in place of the one that the user had `seen`, or else as a new one.

        Saving the same battery again has no further effect.
        """
        battery = check_battery(battery)
        with self._workspace.changing_files():
            stored = self.all().get(key)
            if stored == battery:
                return
            if stored != seen or self._is_in_bin(key):
                raise BatteryConflictError
            if self._is_name_taken(battery.name, key):
                raise InputError(f"there is a battery called {battery.name}; choose another name")
            write_files(self.folder_of(key), {self.file_name: write_battery(battery).encode()})

    def restore(self, key: str) -> None:
        with self._workspace.changing_files():
            battery = self.all(in_bin=True).get(key)
            if battery and self._is_name_taken(battery.name, key):
                raise InputError(f"another battery is called {battery.name}; rename that first")
            super().restore(key)

    def read_upload(self, content: bytes, default_name: str) -> Battery:
        """Read the content of a battery's file, without storing the battery."""
        folder = self._workspace.folder
        with writing_to(folder), staged(folder, {self.file_name: content}) as aside:
            return parse_battery(read_text(aside / self.file_name), default_name=default_name)

    def _is_name_taken(self, name: str, key: str) -> bool:
        others = (battery for other, battery in self.all().items() if other != key)
        return any(battery.name.casefold() == name.casefold() for battery in others)
