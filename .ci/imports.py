"""Checks that the imports in each crate point one way: down the layers, and never round a cycle of files."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Module = tuple[str, ...]
ROOT = Path(__file__).resolve().parent.parent
SOURCES = {"ringwright": ROOT / "src"} | {crate.name: crate / "src" for crate in (ROOT / "crates").iterdir()}
# Within a crate, a part may import only from its own layer and later ones.
LAYERS = {
    "fibre": [
        "verdict audit",
        "run",
        "provenance",
        "instance",
        "formats",
        "report export generate",
        "comparison",
        "assess",
        "solve bound",
        "check certificate",
        "scenario",
        "problem",
        "streets",
    ],
    "traffic": [
        "run",
        "report generate",
        "formats",
        "outcome",
        "causes overflow",
        "bound",
        "search",
        "replay program",
        "model",
    ],
}


def module_of(crate: str, file: Path) -> Module:
    parts = (crate, *file.relative_to(SOURCES[crate]).with_suffix("").parts)
    return parts[:-1] if parts[-1] in ("mod", "lib") else parts


def leaves(tree: str) -> Iterator[list[str]]:
    """The paths in the tree of a `use`."""
    stack: list[list[str]] = [[]]
    path: list[str] = []
    for token in [*re.findall(r"\w+|[{},*]", re.sub(r"\bas \w+", "", tree)), ","]:
        if token == "{":
            stack.append(stack[-1] + path)
        elif token not in ",}":
            path = [*path, token]
            continue
        elif path:
            yield [part for part in stack[-1] + path if part != "self"]
        path = []
        if token == "}":
            stack.pop()


CODE = {
    module_of(crate, file): re.sub(r"//.*", "", file.read_text().split("#[cfg(test)]\nmod tests {")[0])
    for crate, source in SOURCES.items()
    for file in source.rglob("*.rs")
}


def uses(module: Module, exported: bool) -> list[list[str]]:
    found = re.findall(r"^(pub\S* )?use ([^;]+);", CODE[module], re.MULTILINE)
    return [path for public, tree in found if bool(public) == exported for path in leaves(tree)]


def home(module: Module, path: list[str]) -> Module | None:
    """The file that defines what a path names, through any re-exports; none for another crate's."""
    start = module
    for part in path:
        if part == "crate":
            module = module[:1]
        elif part == "super":
            module = module[:-1]
        elif (*module, part) in CODE:
            module = (*module, part)
        elif part == path[0]:
            return None
        else:
            exports = (export for export in uses(module, True) if export[-1] == part and module != start)
            return next((home(module, export) for export in exports), module)
    return module


def imports(module: Module) -> set[Module]:
    body = re.sub(r"^(pub\S* )?use [^;]+;", "", CODE[module], flags=re.MULTILINE)
    inline = [path.split("::") for path in re.findall(r"(?<![\w:])[a-z_]+(?:::\w+)+", body)]
    exported = [path for path in uses(module, True) if re.search(rf"\b{path[-1]}\b(?!;)", body)]
    homes = (home(module, path) for path in uses(module, False) + inline + exported)
    return {other for other in homes if other is not None and other != module and len(other) > 1}


def points_up(module: Module, other: Module) -> bool:
    if module[0] not in LAYERS or len(module) == 1:
        return False
    own, theirs = (
        next(rank for rank, names in enumerate(LAYERS[module[0]]) if end[1] in names.split()) for end in (module, other)
    )
    return theirs < own


def main() -> None:
    graph = {module: imports(module) for module in CODE}
    name = "::".join
    faults = [f"{name(a)} imports {name(b)}" for a in graph for b in graph[a] if "tests" not in a and points_up(a, b)]
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        faults.append("a cycle: " + " <- ".join(map(name, error.args[1])))
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
