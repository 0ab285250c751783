"""Pages in a notebook."""

import html

HEIGHT_PIXELS = 860


def framed(page: str) -> str:
    """In a frame of its own, the page's styles and scripts cannot meet the notebook's."""
    style = f"width: 100%; height: {HEIGHT_PIXELS}px; border: 0"
    return f'<iframe title="Ringwright" sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'
