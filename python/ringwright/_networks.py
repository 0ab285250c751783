"""NetworkX graphs, traffic and routing functions, in the forms that the library reads."""

import csv
import io
import json
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

from ._errors import HeuristicError, InputError
from ._jobs import name_of
from ._layers import Input, data, is_graph, is_path, json_data, plain
from ._native import Question
from ._options import Demands

Route = Callable[[dict[str, Any], list[tuple[int, float]]], Iterable[tuple[int, int, float]] | None]


def spelling(node: Hashable) -> str:
    """A node's id as the library knows it."""
    name = plain(node)
    return str(int(name) if isinstance(name, float) and name.is_integer() else name if is_plain(name) else node)


def is_plain(value: object) -> bool:
    return isinstance(value, str | int | float)


def attributes(held: Mapping[Any, Any], reserved: tuple[str, ...]) -> dict[str, Any]:
    named = ((str(name), plain(value)) for name, value in held.items())
    return {name: value for name, value in named if is_plain(value) and name.lower() not in reserved}


class Network:
    """A topology as the library reads it, and the way back from its ids to the graph's own nodes."""

    def __init__(self, network: Any, settings: dict[str, Any]) -> None:
        self.nodes: dict[str, Hashable] = {}
        self.input: Input
        if is_path(network):
            self.input = network
        elif isinstance(network, Mapping):
            self.input = json_data("network", "json", dict(network))
        elif is_graph(network):
            named = settings.pop("capacity") if isinstance(settings.get("capacity"), str) else None
            self.input = json_data("network", "json", self.node_link(network, named))
        else:
            raise TypeError(f"`network` must be a path, a NetworkX graph or a dict, not {type(network).__name__}")
        measured = settings.get("measured")
        series = measured if isinstance(measured, list | tuple) else [] if measured is None else [measured]
        settings["measured"] = [
            data("measured", "csv", table(each)) if isinstance(each, Mapping) else each for each in series
        ]

    def node_link(self, graph: Any, capacity: str | None) -> dict[str, Any]:
        ids: dict[Hashable, str | int] = {}
        for node in graph:
            name = spelling(node)
            if name in self.nodes:
                raise InputError(f"`network` has the nodes {self.nodes[name]!r} and {node!r}, which are spelt alike")
            self.nodes[name], ids[node] = node, plain(node) if type(plain(node)) is int else name
        links = []
        for source, target, held in graph.edges(data=True):
            link = attributes(held, ("source", "target", "key")) | {"source": ids[source], "target": ids[target]}
            if capacity is not None:
                if capacity not in held:
                    raise InputError(f"`network`: the link from {source!r} to {target!r} has no attribute {capacity!r}")
                link["capacity"] = plain(held[capacity])
            links.append(link)
        nodes = [attributes(held, ("id",)) | {"id": ids[node]} for node, held in graph.nodes(data=True)]
        return {"directed": graph.is_directed(), "multigraph": True, "nodes": nodes, "links": links}

    def node(self, id: Hashable) -> Any:
        return self.nodes.get(spelling(id), id)


def rows(demands: Demands, argument: str) -> list[tuple[str, str, float]]:
    try:
        return [(spelling(source), spelling(target), float(amount)) for (source, target), amount in demands.items()]
    except (TypeError, ValueError):
        raise TypeError(f"`{argument}` must map each (source, target) to a number") from None


def table(demands: Demands) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([("source", "target", "demand"), *rows(demands, "measured")])
    return text.getvalue()


class Function:
    """A Python heuristic, which answers the library's questions."""

    def __init__(self, route: Route, network: Network) -> None:
        self.route, self.network = route, network
        self.name: str = name_of(route)
        self.last: Question | None = None
        self.known: dict[str, Any] = {}

    def __call__(self, question: Question) -> None:
        if self.last is None or not question.has_network_of(self.last):
            self.last, self.known = question, json.loads(question.network)
            for entry in self.known["links"] + self.known["pairs"]:
                entry.update(source=self.network.node(entry["source"]), target=self.network.node(entry["target"]))
        answer = self.route(self.known, [(pair, amount) for pair, amount in json.loads(question.line)["demands"]])
        # A generator runs here, so that its own exceptions pass as they are.
        listed = list(answer) if isinstance(answer, Iterable) else answer
        try:
            flows = None if listed is None else [(float(pair), float(path), float(flow)) for pair, path, flow in listed]
            question.answer(json.dumps({"flows": flows}, allow_nan=False))
        except (TypeError, ValueError, OverflowError):
            expected = "a list of (pair, path, amount) in finite numbers, or None"
            raise HeuristicError(f"{self.name} must return {expected}, not {listed!r:.80}") from None
