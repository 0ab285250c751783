"""Fibre problems, from files, map layers and arrays."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _native
from ._designs import staged
from ._errors import UsageError
from ._jobs import wait
from ._options import Reading, Rules, Site
from ._staging import Layer, Stage, crs_name, is_graph, is_table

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


def with_files(stage: Stage, options: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    given |= {name: stage.layer(name, given[name]) for name in LAYERS if name in given}
    if "lock" in given:
        given["lock"] = staged(stage, "lock", given["lock"])
    if "crs" in given:
        given["crs"] = crs_name(given["crs"])
    return given


class Instance:
    """Hubs and towers, the distances between them, and the rules for joining them. It never changes.

    Make one with `read`, `from_matrix` or `from_points`, to use it for several calls.
    """

    def __init__(self, compiled: _native.Instance) -> None:
        if not isinstance(compiled, _native.Instance):
            raise TypeError("make an Instance with Instance.read, Instance.from_matrix or Instance.from_points")
        self._compiled = compiled

    @classmethod
    def read(cls, sites: Layer, **options: Unpack[Reading]) -> Instance:
        """Reads any input of the command, a DataFrame, or sites with a `__geo_interface__`, such as a GeoDataFrame.

        `streets`, `ducts`, `avoid` and `hub_file` take the same, and lines may be a graph of OSMnx. With `prices` or
        `max_outage`, the objective is build cost. The other options are the command's flags, with underscores.
        """
        with Stage() as stage:
            return cls(wait(_native.read(stage.layer("sites", sites), with_files(stage, options)), stage.warn))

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
        matrix = table(distances, "distances", None)
        drawn = None if coordinates is None else points(coordinates, "coordinates")
        with Stage() as stage:
            options = with_files(stage, {"hubs": hubs, "demands": demands, "scale": scale, **rules})
            rows = (row.astype(float).tobytes() for row in matrix)
            return cls(wait(_native.from_matrix(rows, len(matrix), drawn, options), stage.warn))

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
        with Stage() as stage:
            options = with_files(stage, {"hubs": hubs, "demands": demands, "scale": scale, **rules})
            return cls(wait(_native.from_points(points(coordinates, "coordinates"), options), stage.warn))

    @classmethod
    def example(cls) -> Instance:
        """The city of `ringwright design --example`."""
        return cls(_native.example())

    def replace(self, **rules: Unpack[Rules]) -> Instance:
        """The same sites, with these rules laid over the present ones."""
        with Stage() as stage:
            return Instance(wait(self._compiled.replace(with_files(stage, rules)), stage.warn))

    @property
    def name(self) -> str:
        return self._compiled.name

    @property
    def sites(self) -> list[Site]:
        """In input order: their ids on a map, and otherwise their numbers."""
        return list(self._compiled.ids() or range(self._compiled.site_count))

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


def instance_of(source: Any, options: Mapping[str, Any]) -> _native.Instance:
    if isinstance(source, Instance):
        return (source.replace(**options) if options else source)._compiled
    if is_graph(source):
        raise TypeError("a graph has no sites; give it as `streets`, or its distances to Instance.from_matrix")
    if is_matrix(source):
        given: dict[str, Any] = {"hubs": None, **options}
        return Instance.from_matrix(source, **given)._compiled
    return Instance.read(source, **options)._compiled
