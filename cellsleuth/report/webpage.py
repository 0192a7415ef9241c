"""One self-contained HTML document, with a policy that lets only its own code run."""

import json
import os
import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template

from cellsleuth.errors import InputError
from cellsleuth.files import BLANK_CHECKSUM
from cellsleuth.report.drives import Report
from cellsleuth.report.view import view_json

ASSETS = Path(__file__).parent / "assets"

# In the order in which they are joined. A licence goes with every copy of its library.
_SHARED = (
    *("vendor/uPlot.LICENSE", "vendor/uPlot.iife.min.js", "vendor/uPlot.min.css"),
    *("vendor/leaflet.LICENSE", "vendor/leaflet.js", "vendor/leaflet.css"),
    *("dom.js", "drive.js", "summary.js", "cells.js", "map.js", "overlays.js", "plot.js"),
    *("charts.js", "beam.js", "pictures.js", "detail.js", "report.js", "report.css"),
    *("campaign.js", "campaign.css"),
)
_OPENSTREETMAP = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"


def as_html(report: Report) -> str:
    drives = report.drives
    name = drives[0].name if len(drives) == 1 else f"{len(drives)} drives"
    title = report.titled(f"{name}: throughput drops")
    return report_page(title, view_json(report), (ASSETS / "standalone.js",))


def report_page(title: str, view: str, assets: tuple[Path, ...]) -> str:
    """A file that carries its own data, which is JSON for the scripts in `assets` to draw."""
    # With no "<" in it, nothing in the data can end its element.
    data = view.replace("<", r"\u003c")
    body = f'<main id="report"></main>\n<script type="application/json" id="view">{data}</script>'
    return f"{webpage(title, body, assets)}<!-- {BLANK_CHECKSUM} -->\n"


def webpage(title: str, body: str, assets: tuple[Path, ...], connect: str = "'none'") -> str:
    """The body, with the shared scripts and styles and then the named ones."""
    script, style = _code(assets)
    url, origin = tile_server()
    policy = (
        f"default-src 'none'; script-src {_hashed(script)}; style-src {_hashed(style)}; "
        f"img-src data: {origin}; connect-src {connect}; base-uri 'none'; form-action 'none'"
    )
    tiles = escape(json.dumps({"url": url, "host": origin.partition("//")[2]}))
    return Template(asset(ASSETS / "document.html")).substitute(
        title=escape(title), policy=policy, tiles=tiles, style=style, script=script, body=body
    )


def tile_server() -> tuple[str, str]:
    """The address of the tiles that a reader may switch on, and its origin."""
    url = os.environ.get("CELLSLEUTH_TILES") or _OPENSTREETMAP
    origin = re.match(r"https?://[\w.-]+(:\d+)?(?=/)", url)
    if not origin or sorted(re.findall(r"\{(.*?)\}", url)) != ["x", "y", "z"]:
        raise InputError(f"CELLSLEUTH_TILES is {url}. Give an address like {_OPENSTREETMAP}.")
    return url, origin[0]


def asset(path: Path) -> str:
    return path.read_text(encoding="utf-8")


@cache
def _code(assets: tuple[Path, ...]) -> tuple[str, str]:
    """The one script and the one style sheet."""
    paths = (*(ASSETS / name for name in _SHARED), *assets)
    licences, script, style = (
        "\n".join(asset(path) for path in paths if path.suffix == suffix)
        for suffix in (".LICENSE", ".js", ".css")
    )
    return f'"use strict";\n/*\n{licences}*/\n{script}', style


def _hashed(code: str) -> str:
    return f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'"
