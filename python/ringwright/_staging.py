"""Hands Python's objects to the library's own readers, as temporary files, so that both mean exactly the same."""

import json
import math
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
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


def is_graph(value: object) -> bool:
    return hasattr(value, "is_multigraph")


def is_table(value: object) -> bool:
    """Whether it is a DataFrame with no geometry."""
    return hasattr(value, "columns") and hasattr(value, "to_csv") and not hasattr(type(value), "__geo_interface__")


def edges(graph: Any, argument: str) -> Iterator[Mapping[str, Any]]:
    """As OSMnx keeps streets: an edge with no `geometry` is straight."""
    for *ends, data in graph.edges(data=True):
        line = [[node.get("x", node.get("lon")), node.get("y", node.get("lat"))] for node in map(graph.nodes.get, ends)]
        if data.get("geometry") is None and None in line[0] + line[1]:
            raise InputError(f"`{argument}`: the edge {ends} needs a geometry, or nodes with x and y or lon and lat")
        geometry = data.get("geometry") or {"type": "LineString", "coordinates": line}
        yield {"geometry": geometry, "properties": {name: value for name, value in data.items() if name != "geometry"}}


def features(layer: Any, argument: str, may_be_list: bool = True) -> Iterator[Mapping[str, Any]]:
    """The features of a collection, a feature, a bare geometry or a graph, or of a list of those."""
    shapes = getattr(layer, "__geo_interface__", layer)
    if is_graph(shapes):
        yield from edges(shapes, argument)
    elif isinstance(shapes, Mapping) and "features" in shapes:
        for part in shapes["features"]:
            yield from features(part, argument, may_be_list=False)
    elif isinstance(shapes, Mapping) and ("geometry" in shapes or "type" in shapes):
        yield shapes if "geometry" in shapes else {"geometry": shapes}
    elif may_be_list and isinstance(shapes, Iterable) and not isinstance(shapes, str | bytes | Mapping):
        for part in shapes:
            yield from features(part, argument, may_be_list=False)
    else:
        raise TypeError(f"`{argument}` must be a path, GeoJSON or have a __geo_interface__, not {type(layer).__name__}")


def has_own_index(frame: Any) -> bool:
    """An index that only counts a frame's rows must not hide a column of real ids."""
    index = getattr(frame, "index", None)
    return getattr(index, "inferred_type", None) != "integer" or getattr(index, "name", None) is not None


def crs_name(crs: Any) -> Any:
    """An EPSG code or well-known text for a coordinate system of pyproj; anything else as it is."""
    if not hasattr(crs, "to_wkt"):
        return crs
    code = crs.to_epsg(min_confidence=100)
    return f"EPSG:{code}" if code else crs.to_wkt()


def geojson(layer: Any, argument: str) -> dict[str, Any]:
    has_ids = has_own_index(layer)
    collection = [
        {
            "id": plain(feature.get("id")) if has_ids else None,
            "geometry": getattr(feature.get("geometry"), "__geo_interface__", feature.get("geometry")),
            "properties": {str(name): plain(value) for name, value in (feature.get("properties") or {}).items()},
        }
        for feature in features(layer, argument)
    ]
    # A frame's __geo_interface__ is in the frame's own system, and does not say so.
    holder = layer.graph if is_graph(layer) else layer
    crs = holder.get("crs") if isinstance(holder, Mapping) else getattr(holder, "crs", None)
    return {"crs": crs_name(crs), "features": collection}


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

    def layer(self, argument: str, layer: Any) -> PathLike:
        if is_table(layer):
            label = None if "id" in layer.columns else "id"
            return self.file(argument, "csv", layer.to_csv(index=has_own_index(layer), index_label=label))
        return layer if is_path(layer) else self.json(argument, "geojson", geojson(layer, argument))
