import doctest
import re
import subprocess
import sys

import pytest

import ringwright


def test_the_package_is_the_installed_one(root):
    assert not ringwright.__file__.startswith(str(root))


def test_the_examples_of_the_manual_run(root):
    for page, least in [("docs/python.md", 5), ("README.md", 1)]:
        blocks, names = re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.DOTALL), {}
        assert len(blocks) >= least
        for block in blocks:
            exec(compile(block, page, "exec"), names)  # noqa: S102


def test_the_example_of_the_package_runs():
    assert doctest.testmod(ringwright) == (0, 3)


def test_the_manual_lists_every_error(root):
    errors = [name for name in ringwright.__all__ if name.endswith("Error")]
    assert [name for name in errors if f"{name}`" not in (root / "docs/python.md").read_text()] == []


def test_both_ways_to_install_give_one_package(root):
    tomllib = pytest.importorskip("tomllib")
    whole, folder = (tomllib.loads((root / path / "pyproject.toml").read_text()) for path in (".", "python"))
    assert whole["project"].keys() - folder["project"].keys() == {"readme", "license-files"}
    assert whole["project"] | folder["project"] == whole["project"]
    assert tomllib.loads((root / "Cargo.toml").read_text())["workspace"]["package"]["version"] == ringwright.__version__


def test_the_command_goes_by_its_own_name():
    def printed(*words):
        return subprocess.check_output([sys.executable, "-m", "ringwright", *words], text=True)

    assert printed("--version") == f"ringwright {ringwright.__version__}\n"
    assert "ringwright-python" not in printed("completions", "bash")
