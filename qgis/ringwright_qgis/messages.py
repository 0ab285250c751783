"""The plugin's messages in the bar above the map."""

from __future__ import annotations

import html
import textwrap

from qgis.core import Qgis
from qgis.gui import QgsMessageBar

TITLE = "Ringwright"
# The bar has room for about this many letters.
WIDTH = 90
# For news. Errors and warnings stay until they are closed.
SECONDS = 15


def say(bar: QgsMessageBar, text: str, level: Qgis.MessageLevel) -> None:
    """Shows the start of the text, and all of it behind "Show more"."""
    seconds = SECONDS if level in (Qgis.MessageLevel.Success, Qgis.MessageLevel.Info) else 0
    # The bar reads HTML, and ids and paths are the planner's own text.
    start = html.escape(textwrap.shorten(text.partition("\n")[0], WIDTH, placeholder="…"), quote=False)
    # "Show more" gives the start again, and then this as plain text.
    rest = text[len(start) :].strip() if text.startswith(start) else text
    if rest:
        bar.pushMessage(TITLE, start, rest, level, seconds)
    else:
        bar.pushMessage(TITLE, start, level, seconds)


def clear(bar: QgsMessageBar) -> None:
    for item in bar.items():
        if item.title() == TITLE:
            bar.popWidget(item)
