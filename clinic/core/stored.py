"""Typed JSON with a format version: how everything that clinic stores is written and read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from clinic.core.errors import ClinicError, InputError

Value = TypeVar("Value")


class NewerFormatError(InputError):
    """A later release wrote the file. Unlike a damaged file, it must never be replaced."""


class _Header(msgspec.Struct):
    format_version: int


def _from_numpy(value: Any) -> Any:
    return value.tolist()


@dataclass(frozen=True)
class StoredFormat(Generic[Value]):
    """One kind of JSON file: the fields of `schema`, after a `format_version`."""

    name: str
    """What messages call such a file, as in "tagger"."""
    schema: type[Value]
    """A dataclass or a `msgspec.Struct`. Fields that it lacks are ignored in a file."""
    version: int
    """The version that is written."""
    migrations: Mapping[int, Callable[[bytes], Value]] = field(default_factory=dict)
    """By earlier version, what reads such a file. Without an entry, `schema` must fit it."""
    error: type[ClinicError] = InputError
    """What is raised for a file that is missing or damaged."""
    dec_hook: Callable[[type, Any], Any] | None = None
    """Makes a field of a type that msgspec doesn't know, such as an array."""

    def encode(self, value: Value) -> bytes:
        fields: dict[str, Any] = msgspec.to_builtins(value, enc_hook=_from_numpy)
        return msgspec.json.encode({"format_version": self.version} | fields)

    def decode(self, data: bytes) -> Value:
        """Read the value. Raise `NewerFormatError`, or `error` for data of another format."""
        try:
            version = msgspec.json.decode(data, type=_Header).format_version
            if version > self.version:
                raise NewerFormatError(f"this {self.name} needs a newer version of clinic")
            if version in self.migrations:
                return self.migrations[version](data)
            return msgspec.json.decode(data, type=self.schema, dec_hook=self.dec_hook)
        except (ValueError, LookupError, RecursionError) as error:
            # The library's own message can quote the file, and so a patient's speech.
            raise self.error(f"this {self.name} is damaged, or clinic didn't write it") from error

    def read(self, path: Path) -> Value:
        """Decode a file, and name it in any error message."""
        try:
            return self.decode(path.read_bytes())
        except OSError as error:
            raise self.error(f"{path}: can't read this {self.name}: {error.strerror}") from error
        except ClinicError as error:
            raise type(error)(f"{path}: {error.problem}", error.remedy) from error
