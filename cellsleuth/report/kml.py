"""Map features as KML, with a folder for each drive and layer."""

import re
from collections.abc import Sequence
from html import escape
from xml.etree.ElementTree import Element, SubElement, tostring

from cellsleuth.files import BLANK_CHECKSUM
from cellsleuth.report.drives import Report
from cellsleuth.report.features import LAYERS, Feature, features

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_GEOMETRY = {
    "Point": "Point/coordinates",
    "LineString": "LineString/coordinates",
    "Polygon": "Polygon/outerBoundaryIs/LinearRing/coordinates",
}


def as_kml(report: Report) -> str:
    folders = [(report.titled(drive.name), features(drive)) for drive in report.drives]
    return kml_document(report.titled("Throughput drops"), report.warnings, folders)


def kml_document(
    title: str, warnings: Sequence[str], folders: Sequence[tuple[str, Sequence[Feature]]]
) -> str:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    _put(document, "name", title)
    if warnings:
        _put(document, "description", "<br/>".join(map(escape, warnings)))
    for color, width_px in {
        f.style.color: f.style.width_px for _, some in folders for f in some
    }.items():
        _style(document, color, width_px)
    for name, some in folders:
        folder = SubElement(document, "Folder")
        _put(folder, "name", name)
        for layer in LAYERS:
            if members := [feature for feature in some if feature.layer == layer]:
                inner = SubElement(folder, "Folder")
                _put(inner, "name", layer.replace("_", " ").capitalize() + "s" * (layer != "route"))
                # Given an iterator, `extend` turns a Ctrl-C into a TypeError.
                inner.extend([_placemark(feature) for feature in members])
    text = _NOT_XML.sub(" ", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n<!-- {BLANK_CHECKSUM} -->\n'


def _style(document: Element, color: str, width_px: float) -> None:
    style = SubElement(document, "Style", id=f"c{color[1:]}")
    blue_green_red = color[5:7] + color[3:5] + color[1:3]
    _put(style, "IconStyle/color", f"ff{blue_green_red}")
    line = SubElement(style, "LineStyle")
    _put(line, "color", f"ff{blue_green_red}")
    _put(line, "width", str(width_px))
    _put(style, "PolyStyle/color", f"66{blue_green_red}")


def _placemark(feature: Feature) -> Element:
    placemark = Element("Placemark")
    _put(placemark, "name", feature.name)
    # Viewers read a description as HTML, so the values are escaped once for that and once for XML.
    rows = (
        f"<b>{name}</b>: {escape(str(value))}"
        for name, value in feature.properties.items()
        if value not in (None, "")
    )
    _put(placemark, "description", "<br/>".join(rows))
    _put(placemark, "styleUrl", f"#c{feature.style.color[1:]}")
    if feature.points:
        _put(placemark, _GEOMETRY[feature.shape], " ".join(f"{x},{y}" for x, y in feature.points))
    return placemark


def _put(parent: Element, path: str, text: str) -> None:
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = text
