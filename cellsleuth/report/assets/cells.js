// The map's sectors and serving lines, redrawn for what is in view so that they stay legible.

const MOST_SECTORS = 120, MOST_LABELS = 20, MOST_LINES = 120;

const mapLabel = (place, text, className, options = {}) =>
  L.marker(place, {
    icon: L.divIcon({ html: el("span", {}, text), className, iconSize: [0, 0] }),
    interactive: false, keyboard: false, ...options,
  });

/** Keeps labels apart: a place is granted if no earlier one is too near on the screen. */
function spacer(widthPx, heightPx) {
  const taken = [];
  return (point) =>
    !taken.some((p) => Math.abs(p.x - point.x) < widthPx && Math.abs(p.y - point.y) < heightPx) &&
    taken.push(point) > 0;
}

function sectors(map, drive, serving) {
  const bounds = map.getBounds().pad(0.05), free = spacer(26, 13);
  const seen = drive.cells.filter((cell) => bounds.contains(cell.place));
  if (seen.length > MOST_SECTORS) return [];
  const sizePx = seen.length > MOST_LABELS ? 11 : 24;
  seen.sort((a, b) => serving.has(b) - serving.has(a));
  return seen.flatMap((cell) => {
    const mast = map.latLngToLayerPoint(cell.place), active = serving.has(cell);
    const towards = (offsetDeg, lengthPx) => {
      const angle = (((cell.azimuth ?? 0) + offsetDeg) * Math.PI) / 180;
      return mast.add([lengthPx * Math.sin(angle), -lengthPx * Math.cos(angle)]);
    };
    const arc = [-30, -15, 0, 15, 30].map((off) => map.layerPointToLatLng(towards(off, sizePx)));
    const style = { color: active ? INK : GREY, weight: active ? 2 : 1, fillOpacity: active ? 0.7 : 0.15 };
    const shape = cell.azimuth == null
      ? L.circleMarker(cell.place, { ...style, radius: 6 })
      : L.polygon([cell.place, ...arc], style);
    shape.bindTooltip(() => el("span", {}, describeCell(cell)));
    const tip = towards(0, sizePx + 12);
    if ((seen.length > MOST_LABELS && !active) || !free(tip)) return [shape];
    return [shape, mapLabel(map.layerPointToLatLng(tip), cell.pci, active ? "pci active" : "pci")];
  });
}

function describeCell({ pci, site, azimuth, downtilt }) {
  const parts = [
    `PCI ${pci}`, site && `site ${site}`,
    azimuth != null && `azimuth ${figure(azimuth)}°`, downtilt != null && `tilt ${figure(downtilt)}°`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** From samples to the cell that served each. */
function servingLines(drive, rows, style) {
  const every = Math.ceil(rows.length / MOST_LINES);
  const lines = rows
    .filter((row, i) => i % every === 0 && drive.place(row) && drive.servingCell(row))
    .map((row) => [drive.place(row), drive.servingCell(row).place]);
  return L.polyline(lines, { color: INK, interactive: false, ...style });
}
