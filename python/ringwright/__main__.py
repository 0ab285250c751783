"""The `ringwright` command."""

import os
import signal
import sys
import sysconfig

from . import _native


def main(launcher: str | None = None) -> int:
    # Python's own handler would wait for the command to return.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The arena starts the command again, and this process's own file is the interpreter.
    os.environ["RINGWRIGHT_LAUNCHER"] = os.path.abspath(launcher or sys.argv[0])
    return _native.command(["ringwright", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main(os.path.join(sysconfig.get_path("scripts"), "ringwright")))
