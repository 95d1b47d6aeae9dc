"""Typed, forgiving views of JSON objects."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FIELD_TYPES = (str, bool, int, float, list, dict)
_MAX_FLOAT = 1e308

_types_by_class: dict[type, dict[str, type]] = {}


class Fields:
    """A JSON object whose keys read as typed attributes.

    In a subclass, each class attribute declares a field, and its value gives the type and the
    default. A field that is missing, null or of another type reads as its default. `raw` has
    everything.
    """

    def __init__(self, raw: object) -> None:
        self.raw: dict[str, Any] = raw if isinstance(raw, dict) else {}
        for name, field_type in _field_types(type(self)).items():
            value = self.raw.get(name)
            if type(value) is field_type:
                setattr(self, name, value)
            elif field_type is float and type(value) is int and abs(value) < _MAX_FLOAT:
                setattr(self, name, float(value))
            elif field_type is dict or field_type is list:
                setattr(self, name, field_type())  # not the class's own, which is shared

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.raw!r})"


def _field_types(cls: type) -> dict[str, type]:
    """The fields that a class declares. Cached: a transcript makes 100,000s of instances."""
    if cls not in _types_by_class:
        types = {}
        for base in reversed(cls.__mro__):
            for name, default in vars(base).items():
                if type(default) in _FIELD_TYPES and not name.startswith("_"):
                    types[name] = type(default)
        _types_by_class[cls] = types
    return _types_by_class[cls]
