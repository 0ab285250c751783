"""Packs the plugin for QGIS's "Install from ZIP": python3 qgis/pack.py [ZIP]"""

import sys
import zipfile
from pathlib import Path

PLUGIN = Path(__file__).resolve().with_name("ringwright_qgis")
ROOT = PLUGIN.parent.parent


def pack(target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.write(ROOT / "LICENSE", f"{PLUGIN.name}/LICENSE")
        for file in sorted(PLUGIN.rglob("*")):
            if file.suffix in (".py", ".svg", ".txt"):
                archive.write(file, file.relative_to(PLUGIN.parent))


if __name__ == "__main__":
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "dist" / f"{PLUGIN.name}.zip"
    pack(path)
    print(path)
