"""Asking a command to stop as Ctrl-C would, so that it saves its best design."""

from __future__ import annotations

import ctypes
import signal
import subprocess
import sys

if sys.platform == "win32":
    # Windows has no signals. Ctrl-Break reaches a process group, and only from a process on the same console.
    _kernel = ctypes.windll.kernel32

    def _has_console() -> bool:
        return bool(_kernel.GetConsoleProcessList(ctypes.byref(ctypes.c_ulong()), 1))

    def creation_flags() -> int:
        return subprocess.CREATE_NEW_PROCESS_GROUP | (0 if _has_console() else subprocess.CREATE_NO_WINDOW)

    def interrupt(process: subprocess.Popen[str]) -> None:
        is_borrowed = not _has_console() and _kernel.AttachConsole(process.pid)
        is_sent = _kernel.GenerateConsoleCtrlEvent(signal.CTRL_BREAK_EVENT, process.pid)
        if is_borrowed:
            _kernel.FreeConsole()
        if not is_sent:
            # The best design so far is on disk all the same, without its page and layers.
            process.kill()

else:

    def creation_flags() -> int:
        return 0

    def interrupt(process: subprocess.Popen[str]) -> None:
        process.send_signal(signal.SIGTERM)
