"""Scenario files. Python reads TOML only from 3.11 on, and QGIS comes with older ones, so this reads what they need."""

from __future__ import annotations

import ast
import json
import re
from pathlib import Path
from typing import Any, Dict

from qgis.core import QgsProcessingException

Scenario = Dict[str, Any]

INPUTS = ("sites", "hub_file", "streets", "ducts", "avoid", "prices", "lock")
# These say how one run went, and nothing about the network.
OF_ONE_RUN = ("version", "digests", "out", "start", "revise", "sweep", "time", "iterations", "threads", "target", "gap")

_TOKEN = re.compile(
    r"""(?:\s|,|\#.*)*
    (   "{3}(?:\\[\s\S]|[^\\])*?"{3,5} | '{3}[\s\S]*?'{3,5} | "(?:\\.|[^"\\\n])*" | '[^'\n]*'
      | [^\s,\#=\[\]{}"']+ | \S | \Z )""",
    re.VERBOSE,
)


def _text(token: str) -> str:
    mark = token[:3] if token[:3] in ('"""', "'''") else token[0]
    body = re.sub(r"\A\n", "", token[len(mark) : -len(mark)])
    if mark[0] == "'":
        return body
    # Each of TOML's escapes means the same in Python.
    return re.sub(r"\\(u.{4}|U.{8}|.)", lambda escape: ast.literal_eval(f'"{escape[0]}"'), body)


def _value(tokens: list[str]) -> Any:
    """Takes one value from the end of the tokens. A number stays text, which the command reads alike."""
    token = tokens.pop()
    if token in "[{":
        items = []
        while tokens[-1] not in "]}":
            # The command takes `{ north = 8 }` and `["north=8"]` alike.
            items.append(_value(tokens) if token == "[" else "{}={}".format(*_entry(tokens)))
        tokens.pop()
        return items
    if token[0] in "\"'":
        return _text(token)
    return {"true": True, "false": False}.get(token, token)


def _entry(tokens: list[str]) -> tuple[str, Any]:
    key = _value(tokens)
    if tokens.pop() != "=" or not isinstance(key, str):
        raise ValueError(key)
    return key, _value(tokens)


def parse(text: str) -> Scenario:
    tokens = [token for token in reversed(_TOKEN.findall(text)) if token]
    scenario = {}
    # The only table is that of the digests, which comes last.
    while tokens and tokens[-3:] != ["]", "digests", "["]:
        key, value = _entry(tokens)
        scenario[key.lower().replace("-", "_")] = value
    return scenario


def read(file: Path) -> Scenario:
    """The problem that a scenario states, with whole paths."""
    try:
        given = parse(file.read_text(encoding="utf-8-sig"))
        paths = {key: (file.parent / given[key].replace("\\", "/")).absolute() for key in INPUTS if key in given}
    except OSError as cause:
        raise QgsProcessingException(f"{file} cannot be read: {cause.strerror}") from cause
    except (AttributeError, IndexError, SyntaxError, ValueError) as cause:
        raise QgsProcessingException(f"{file} has a mistake; `ringwright check` on it names the line.") from cause
    return {key: paths.get(key, value) for key, value in given.items() if key.split(".")[0] not in OF_ONE_RUN}


def text_of(scenario: Scenario) -> str:
    # JSON's strings, numbers and lists are TOML's too, but that TOML has no bare DEL.
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False, default=str)}\n" for key, value in scenario.items()]
    return "".join(lines).replace("\x7f", "\\u007f")


def listed(scenario: Scenario, key: str) -> list[str]:
    """The values of a key that may have several. A list among them stands for its parts between commas."""
    values = scenario.get(key, [])
    if not isinstance(values, list):
        return [values]
    return [",".join(value) if isinstance(value, list) else value for value in values]
