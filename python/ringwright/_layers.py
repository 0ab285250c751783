"""Hands Python's objects to the library's own readers, as bytes, so that both mean exactly the same."""

import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol, TypeGuard

from ._errors import InputError
from ._native import Data

PathLike = str | os.PathLike[str]


class HasGeoInterface(Protocol):
    @property
    def __geo_interface__(self) -> Mapping[str, Any]: ...


Shapes = HasGeoInterface | Mapping[str, Any]
Layer = PathLike | Shapes | Iterable[Shapes]
Input = PathLike | Data

# The reader takes a column of such a name for the ids only if no column before it has any.
INDEX_COLUMN = "index_id"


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
    for *ends, held in graph.edges(data=True):
        line = [[node.get("x", node.get("lon")), node.get("y", node.get("lat"))] for node in map(graph.nodes.get, ends)]
        if held.get("geometry") is None and None in line[0] + line[1]:
            raise InputError(f"`{argument}`: the edge {ends} needs a geometry, or nodes with x and y or lon and lat")
        geometry = held.get("geometry") or {"type": "LineString", "coordinates": line}
        yield {"geometry": geometry, "properties": {name: value for name, value in held.items() if name != "geometry"}}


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


def whole_index(frame: Any) -> list[int] | None:
    """A frame's index, if it holds whole numbers."""
    is_whole = getattr(getattr(frame, "index", None), "inferred_type", None) == "integer"
    return [int(label) for label in frame.index] if is_whole else None


def has_own_index(frame: Any) -> bool:
    """An unnamed index of whole numbers may only count the rows, and so must not hide a column of real ids."""
    return whole_index(frame) is None or frame.index.name is not None


def with_index_column(sites: Any) -> Any:
    index = whole_index(sites)
    if has_own_index(sites) or index == list(range(len(sites))):
        return sites
    return (sites if hasattr(sites, "assign") else sites.to_frame("geometry")).assign(**{INDEX_COLUMN: index})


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
            "type": "Feature",
            "id": plain(feature.get("id")) if has_ids else None,
            "geometry": getattr(feature.get("geometry"), "__geo_interface__", feature.get("geometry")),
            "properties": {str(name): plain(value) for name, value in (feature.get("properties") or {}).items()},
        }
        for feature in features(layer, argument)
    ]
    # A frame's __geo_interface__ is in the frame's own system, and does not say so.
    holder = layer.graph if is_graph(layer) else layer
    crs = holder.get("crs") if isinstance(holder, Mapping) else getattr(holder, "crs", None)
    return {"type": "FeatureCollection", "crs": crs_name(crs), "features": collection}


def data(argument: str, ending: str, content: bytes | str) -> Data:
    """In messages, it goes by the argument that it stands for."""
    return Data(f"{argument}.{ending}", content if isinstance(content, bytes) else content.encode(errors="replace"))


def json_data(argument: str, ending: str, document: object) -> Data:
    try:
        text = json.dumps(document, allow_nan=False, default=plain)
    except ValueError as error:
        raise InputError(f"`{argument}` holds a number that is not finite, or holds itself ({error})") from None
    return data(argument, ending, text)


def layer_input(argument: str, layer: Any) -> Input:
    if is_table(layer):
        label = None if "id" in layer.columns else "id"
        return data(argument, "csv", layer.to_csv(index=has_own_index(layer), index_label=label))
    return layer if is_path(layer) else json_data(argument, "geojson", geojson(layer, argument))
