"""Hands Python's objects to the library's own readers, as temporary files, so that both mean exactly the same."""

import json
import math
import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Protocol, TypeGuard

from ._errors import Error, InputError
from ._jobs import warn

if TYPE_CHECKING:
    from typing_extensions import Self

PathLike = str | os.PathLike[str]


class HasGeoInterface(Protocol):
    @property
    def __geo_interface__(self) -> Mapping[str, Any]: ...


Shapes = HasGeoInterface | Mapping[str, Any]
Layer = PathLike | Shapes | Iterable[Shapes]


def is_path(value: object) -> TypeGuard[PathLike]:
    return isinstance(value, str | os.PathLike)


def plain(value: Any) -> Any:
    """A value that JSON can hold. What is missing to pandas becomes null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value if value is None or isinstance(value, str | int) else str(value)


def features(layer: Any, argument: str) -> list[Mapping[str, Any]]:
    """The features of a collection, a feature, a bare geometry, or a list of those."""
    shapes = getattr(layer, "__geo_interface__", layer)
    if isinstance(shapes, Mapping) and "features" in shapes:
        return [feature for part in shapes["features"] for feature in features(part, argument)]
    if isinstance(shapes, Mapping) and "geometry" in shapes:
        return [shapes]
    if isinstance(shapes, Mapping) and "type" in shapes:
        return [{"geometry": shapes}]
    if (
        isinstance(shapes, Iterable)
        and not isinstance(shapes, str | bytes | Mapping)
        and not hasattr(shapes, "columns")
    ):
        return [feature for part in shapes for feature in features(part, argument)]
    raise TypeError(f"`{argument}` must be a path, GeoJSON or have a __geo_interface__, not {type(layer).__name__}")


def crs_name(crs: Any) -> Any:
    """An EPSG code or well-known text for a coordinate system of pyproj; anything else as it is."""
    if not hasattr(crs, "to_wkt"):
        return crs
    code = crs.to_epsg(min_confidence=100)
    return f"EPSG:{code}" if code else crs.to_wkt()


def geojson(layer: Any, argument: str) -> dict[str, Any]:
    # A frame gives its index as the ids. One that only counts rows must not hide a column of real ids.
    index = getattr(layer, "index", None)
    counts_rows = getattr(index, "inferred_type", None) == "integer" and getattr(index, "name", None) is None
    collection = [
        {
            "id": None if counts_rows else plain(feature.get("id")),
            "geometry": getattr(feature.get("geometry"), "__geo_interface__", feature.get("geometry")),
            "properties": {str(name): plain(value) for name, value in (feature.get("properties") or {}).items()},
        }
        for feature in features(layer, argument)
    ]
    # A frame's __geo_interface__ is in the frame's own system, and does not say so.
    crs = layer.get("crs") if isinstance(layer, Mapping) else crs_name(getattr(layer, "crs", None))
    return {"crs": crs, "features": collection}


class Stage:
    """The temporary files of one call. In messages, each goes by the argument that it stands for."""

    def __init__(self) -> None:
        self.folder: Path | None = None
        self.arguments: dict[Path, str] = {}

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if isinstance(error, Error):
            error.args = (self.reworded(str(error)),)
        if isinstance(error, InputError) and error.path in self.arguments:
            error.args = (str(error).replace(f", line {error.line}:", ":", 1),)
            error.path = error.line = None
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)

    def reworded(self, message: str) -> str:
        for path, argument in self.arguments.items():
            message = message.replace(str(path), f"`{argument}`")
        return message

    def warn(self, message: str) -> None:
        warn(self.reworded(message))

    def file(self, argument: str, ending: str, content: bytes | str) -> Path:
        self.folder = self.folder or Path(tempfile.mkdtemp(prefix="ringwright-"))
        path = self.folder / str(len(self.arguments)) / f"{argument}.{ending}"
        path.parent.mkdir()
        path.write_bytes(content if isinstance(content, bytes) else content.encode(errors="replace"))
        self.arguments[path] = argument
        return path

    def json(self, argument: str, ending: str, document: object) -> Path:
        try:
            text = json.dumps(document, allow_nan=False, default=plain)
        except ValueError as error:
            raise InputError(f"`{argument}` holds a number that is not finite, or holds itself ({error})") from None
        return self.file(argument, ending, text)

    def layer(self, argument: str, layer: Layer) -> PathLike:
        return layer if is_path(layer) else self.json(argument, "geojson", geojson(layer, argument))
