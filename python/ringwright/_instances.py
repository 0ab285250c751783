"""Fibre problems, from files, map layers and arrays."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._designs import Loop, design_input, labels
from ._errors import UsageError
from ._jobs import wait
from ._layers import Input, Layer, PathLike, crs_name, is_graph, is_table, layer_input, whole_index, with_index_column
from ._options import Reading, Rules, Site

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack

LAYERS = ("streets", "ducts", "avoid", "hub_file")


def table(values: ArrayLike, argument: str, columns: int | None) -> NDArray[Any]:
    """Real numbers in so many columns, or in a square."""
    # The command starts sooner without it.
    import numpy

    try:
        array = numpy.asanyarray(values)
    except ValueError:
        raise UsageError(f"the rows of `{argument}` differ in length") from None
    if array.dtype.kind not in "iuf":
        raise TypeError(f"`{argument}` must hold real numbers, not {array.dtype}")
    if array.ndim != 2 or array.shape[1] != (columns or len(array)):
        raise UsageError(f"`{argument}` must have the shape (n, {columns or 'n'}), not {array.shape}")
    return numpy.asarray(numpy.ma.filled(array.astype(float), numpy.nan) if hasattr(array, "mask") else array)


def points(values: ArrayLike, argument: str) -> list[list[float]]:
    array = table(values, argument, 2).astype(float)
    if not (abs(array) < float("inf")).all():
        raise UsageError(f"`{argument}` must be finite")
    rows: list[list[float]] = array.tolist()
    return rows


def sites_input(sites: Any) -> Input:
    return layer_input("sites", with_index_column(sites))


def arguments(options: Mapping[str, Any], has_ids: bool = False) -> dict[str, Any]:
    """With layers and designs as the library reads them."""
    given = {name: value for name, value in options.items() if value is not None}
    given |= {name: layer_input(name, given[name]) for name in LAYERS if name in given}
    for key in given.keys() & {"lock", "revise"}:
        given[key] = design_input(key, given[key], has_ids)
    if "start" in given:
        starts = given["start"]
        if not isinstance(starts, list | tuple) or any(isinstance(loop, Loop) for loop in starts):
            starts = [starts]
        given["start"] = [design_input("start", start, has_ids) for start in starts]
    if "crs" in given:
        given["crs"] = crs_name(given["crs"])
    return given


def read(sites: Any, options: Mapping[str, Any], searches: bool) -> Instance:
    index = whole_index(sites)
    return Instance(wait(_native.read(sites_input(sites), arguments(options, index is not None), searches)), index)


def of_matrix(distances: ArrayLike, options: Mapping[str, Any], searches: bool) -> Instance:
    given, matrix = dict(options), table(distances, "distances", None)
    sites, coordinates = {name: given.pop(name, None) for name in ("hubs", "demands")}, given.pop("coordinates", None)
    drawn = None if coordinates is None else points(coordinates, "coordinates")
    rows = (row.astype(float).tobytes() for row in matrix)
    return Instance(wait(_native.from_matrix(rows, len(matrix), drawn, sites, arguments(given), searches)))


class Instance:
    """Hubs and towers, the distances between them, and the rules for joining them. It never changes.

    Make one with `read`, `from_matrix` or `from_points`, to use it for several calls.
    """

    def __init__(self, compiled: _native.Instance, index: list[int] | None = None) -> None:
        if not isinstance(compiled, _native.Instance):
            raise TypeError("make an Instance with Instance.read, Instance.from_matrix or Instance.from_points")
        self._compiled, self._index = compiled, index

    @classmethod
    def read(cls, sites: Layer, **options: Unpack[Reading]) -> Instance:
        """Reads any input of the command, a scenario file too; a DataFrame; or sites with a `__geo_interface__`.

        `streets`, `ducts`, `avoid` and `hub_file` take the same, and lines may be a graph of OSMnx. With `prices` or
        `max_outage`, the objective is build cost. The other options are the command's flags, with underscores.
        """
        return read(sites, options, searches=False)

    @classmethod
    def from_matrix(
        cls,
        distances: ArrayLike,
        hubs: Iterable[int],
        *,
        demands: Iterable[int] | None = None,
        coordinates: ArrayLike | None = None,
        scale: float | None = None,
        **rules: Unpack[Rules],
    ) -> Instance:
        """From a square matrix, whose row i holds the distances from site i, and the numbers of the hubs.

        Each distance is multiplied by `scale` and rounded to a whole number. `demands` are the places that each site
        takes on its loop or chain. `coordinates` serve only for drawing.
        """
        given = {"hubs": hubs, "demands": demands, "coordinates": coordinates, "scale": scale, **rules}
        return of_matrix(distances, given, searches=False)

    @classmethod
    def from_points(
        cls,
        coordinates: ArrayLike,
        hubs: Iterable[int],
        *,
        demands: Iterable[int] | None = None,
        scale: float | None = None,
        **rules: Unpack[Rules],
    ) -> Instance:
        """As `from_matrix`, with straight lines between points on a plane. It needs no matrix, so it can be large."""
        sites, given = {"hubs": hubs, "demands": demands}, arguments({"scale": scale, **rules})
        return cls(wait(_native.from_points(points(coordinates, "coordinates"), sites, given)))

    @classmethod
    def example(cls) -> Instance:
        """The city of `ringwright design --example`."""
        return cls(wait(_native.read(None, {}, False)))

    def replace(self, **options: Unpack[Reading]) -> Instance:
        """The same input with other values for these options. A file is read again if they change how it is read."""
        return self._replaced(options, searches=False)

    def _replaced(self, options: Mapping[str, Any], searches: bool) -> Instance:
        given = arguments(options, self._index is not None)
        return Instance(wait(self._compiled.replace(given, searches)), self._index) if given else self

    @property
    def name(self) -> str:
        return self._compiled.name

    @property
    def sites(self) -> list[Site]:
        """In input order: their ids on a map, and otherwise their numbers."""
        return labels(self._compiled, self._index)

    @property
    def hubs(self) -> list[Site]:
        sites = self.sites
        return [sites[hub] for hub in self._compiled.hubs()]

    @property
    def scale(self) -> float:
        """The factor by which distances were multiplied before rounding."""
        return self._compiled.scale

    @property
    def warnings(self) -> list[str]:
        """What is doubtful about the input."""
        return self._compiled.warnings()

    def __repr__(self) -> str:
        return f"<Instance {self.name}: sites {self._compiled.site_count}, hubs {len(self._compiled.hubs())}>"


def is_matrix(source: Any) -> bool:
    if is_table(source):
        # A table of sites has columns of its own, such as lon and lat.
        return [str(name) for name in source.columns] == [str(name) for name in source.index]
    if isinstance(source, list | tuple):
        return any(isinstance(row, list | tuple) or is_matrix(row) for row in source[:1])
    return hasattr(source, "__array__") and not hasattr(type(source), "__geo_interface__")


def instance_of(source: Any, options: Mapping[str, Any], searches: bool) -> Instance:
    if isinstance(source, Instance):
        return source._replaced(options, searches)
    if is_graph(source):
        raise TypeError("a graph has no sites; give it as `streets`, or its distances to Instance.from_matrix")
    return (of_matrix if is_matrix(source) else read)(source, options, searches)


def generate(
    out: PathLike, *, towers: int = 300, hubs: int | None = None, seed: int = 0, streets: PathLike | None = None
) -> Path:
    """Writes a seeded city as a contest folder or, if `out` ends in .csv, a sites file; and a grid to `streets`."""
    path: Path = wait(_native.generate(out, {"towers": towers, "hubs": hubs, "seed": seed, "streets": streets}))
    return path
