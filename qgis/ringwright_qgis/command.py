"""Finding the command and running it."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import IO, Any

from processing.core.ProcessingConfig import ProcessingConfig
from qgis.core import QgsProcessingException, QgsProcessingFeedback

from .interrupt import creation_flags, interrupt

SETTING = "RINGWRIGHT_COMMAND"
WHERE_TO_SET = "Settings > Options > Processing > Providers > Ringwright"
CANCELLED = "Cancelled before there was a result."
# How often a cancel is looked for, and the progress bar moved.
POLL_SECONDS = 0.1


def find() -> str:
    chosen: str | None = ProcessingConfig.getSetting(SETTING)
    if chosen:
        found = shutil.which(chosen)
        if not found:
            raise QgsProcessingException(f"{chosen} is no program. Correct or clear it under {WHERE_TO_SET}.")
        return found
    # QGIS does not start from a shell, so its path may lack the folders where cargo and pip install.
    folders = [*os.get_exec_path(), str(Path.home() / ".cargo" / "bin"), str(Path.home() / ".local" / "bin")]
    found = shutil.which("ringwright", path=os.pathsep.join(folders))
    if not found:
        raise QgsProcessingException(
            "The ringwright command was not found. To install it, run `cargo install --locked --path .` or "
            "`pip install .` in Ringwright's source folder; both need Rust and a C++ compiler. "
            f"If it is installed already, choose its file under {WHERE_TO_SET}."
        )
    return found


def _environment(program: str) -> dict[str, str]:
    """QGIS points these variables at its own Python, which breaks a command that pip installed for another."""
    is_for_this_python = Path(sys.prefix) in Path(program).parents
    hidden = () if is_for_this_python else ("PYTHONHOME", "PYTHONPATH")
    return {name: value for name, value in os.environ.items() if name not in hidden}


def _relay(remarks: IO[str], feedback: QgsProcessingFeedback) -> str:
    """Passes on progress and warnings as they come. Returns the error, which may have several lines."""
    for line in remarks:
        if line.startswith("error: "):
            return (line[len("error: ") :] + remarks.read()).strip()
        if line.startswith("warning: "):
            feedback.pushWarning(line.rstrip())
        else:
            feedback.pushConsoleInfo(line.rstrip())
    return ""


def run(program: str, arguments: list[str], feedback: QgsProcessingFeedback, seconds: float = 0) -> dict[str, Any]:
    """Returns the command's JSON, also for an invalid design. `seconds` is how long it should take, if that is known."""
    try:
        process = subprocess.Popen(
            [program, "--json", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            env=_environment(program),
            creationflags=creation_flags(),
        )
    except OSError as cause:
        raise QgsProcessingException(f"{program} could not be started: {cause}") from cause
    assert process.stdout and process.stderr
    start, is_stopping = time.monotonic(), False
    with process, ThreadPoolExecutor() as readers:
        output, error = readers.submit(process.stdout.read), readers.submit(_relay, process.stderr, feedback)
        while wait([output, error], POLL_SECONDS).not_done:
            if feedback.isCanceled() and not is_stopping:
                is_stopping = True
                interrupt(process)
            if seconds:
                feedback.setProgress(min(99, 100 * (time.monotonic() - start) / seconds))
    if error.result():
        raise QgsProcessingException(error.result())
    try:
        report: dict[str, Any] = json.loads(output.result())
    except ValueError:
        silent = f"{program} gave no result, and ended with status {process.returncode}."
        raise QgsProcessingException(CANCELLED if is_stopping else silent) from None
    return report
