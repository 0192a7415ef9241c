"""Knows a report of release 0.1.0, which has no checksum, by the exact form that it was written in.

Saving it from a spreadsheet, a browser or a map program changes that form. A CSV with no drop has
no row for a checksum, and so still has this form.
"""

import csv
import io
import re
from zipfile import BadZipFile, ZipFile

_CSV_HEADER = (
    b"log,drop,start,end,seconds,mean_mbps,target_mbps,cell,pci,site,latitude,longitude,"
    b"cause,label,confidence,decided_by,evidence,contributing,fix,change\n"
)
_HTML = (
    rb'<!doctype html>\n<html lang="en">\n<head>\n(?>.*?: throughput drops</title>)(?>.*?<body>\n)'
    rb'<noscript>[^<]*</noscript>\n<main id="report"></main>\n'
    rb'<script type="application/json" id="view">[^<]*</script>\n'
    rb'<script>"use strict";(?>.*?</script>)\n</body>\n</html>\n'
)
_GEOJSON = (
    rb'\{"type": "FeatureCollection", "features": \[(\{"type": "Feature", "geometry": [^}]*\}?, '
    rb'"properties": \{"layer": "(drop|route|sector|serving_line)", "name": [^\n]*)?\]\}'
)
_KML = (
    rb'<\?xml version="1.0" encoding="UTF-8"\?>\n<kml xmlns="http://www.opengis.net/kml/2.2">'
    rb"<Document><name>Throughput drops</name>[^\n]*</Document></kml>\n"
)
_WORKBOOK = (
    rb'rupBuild="4505"/>.*<sheets><sheet name="Drops"[^>]*><sheet name="By cell"[^>]*>'
    rb'<sheet name="By place"[^>]*><sheet name="By cause"[^>]*></sheets>'
)
_STEPS_PLOT = (
    rb'<\?xml version="1.0" standalone="no"\?>\n<!DOCTYPE svg [^>]*>\n<svg width="700" height="400"'
    rb"(?>[^\n]*?>P and R after each step<)[^\n]*</g></svg>"
)


def is_report(data: bytes) -> bool:
    if data.startswith(_CSV_HEADER):
        return _has_only_drops(data.removeprefix(_CSV_HEADER).decode(errors="replace"))
    if data.startswith(b"PK"):
        return _is_workbook(data)
    return any(re.fullmatch(form, data, re.DOTALL) for form in (_HTML, _GEOJSON, _KML))


def is_steps_plot(data: bytes) -> bool:
    return bool(re.fullmatch(_STEPS_PLOT, data))


def _has_only_drops(rows: str) -> bool:
    width = _CSV_HEADER.count(b",") + 1
    try:
        return all(
            len(row) == width and row[1].isdecimal() for row in csv.reader(io.StringIO(rows))
        )
    except csv.Error:
        return False


def _is_workbook(data: bytes) -> bool:
    try:
        with ZipFile(io.BytesIO(data)) as workbook, workbook.open("xl/workbook.xml") as contents:
            return bool(re.search(_WORKBOOK, contents.read(2000)))
    except BadZipFile, KeyError:
        return False
