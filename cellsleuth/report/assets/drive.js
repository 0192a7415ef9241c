// One drive's data: its packed series as arrays, and look-ups by time.

const CONTEXT_S = 15;

function unpack(text) {
  const raw = atob(text.slice(1)), bytes = new Uint8Array(raw.length);
  for (let i = 0; i < raw.length; i++) bytes[i] = raw.charCodeAt(i);
  const values = text[0] === "8" ? new Float64Array(bytes.buffer) : new Float32Array(bytes.buffer);
  return Array.from(values, (value) => (Number.isNaN(value) ? null : value));
}

/** The first position in sorted values that is not below the wanted one. */
function bisect(values, wanted) {
  let low = 0, high = values.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Drive {
  constructor(data) {
    Object.assign(this, data);
    this.series = Object.fromEntries(Object.entries(data.series).map(([n, t]) => [n, unpack(t)]));
    this.times = this.series.time_s;
    this.whole = [this.times[0] - this.step_s / 2, this.times.at(-1) + this.step_s / 2];
    this.longestFirst = [...this.drops].sort((a, b) => b.seconds - a.seconds);
    this.cells = data.cells.map(([pci, site, latitude, longitude, azimuth, downtilt]) =>
      ({ pci, site, place: [latitude, longitude], azimuth, downtilt }));
    this.pauses = data.pauses.map(([kind, start_s, end_s, seconds]) => ({ kind, start_s, end_s, seconds }));
    this.neighbors = [];
    for (let slot = 0; this.series[`neighbor${slot}_dbm`]; slot++) {
      const [pci, dbm] = ["pci", "dbm"].map((name) => this.series[`neighbor${slot}_${name}`]);
      this.neighbors.push({ pci, dbm });
    }
  }

  rows([startS, endS]) {
    const first = bisect(this.times, startS - 1e-3), end = bisect(this.times, endS + 1e-3);
    return Array.from({ length: end - first }, (_, i) => first + i);
  }

  /** The time that a drop covers on a chart: its samples, and half a step on either side. */
  span(drop) {
    return [drop.start_s - this.step_s / 2, drop.end_s + this.step_s / 2];
  }

  around(drop) {
    const margin = Math.max(CONTEXT_S, 5 * this.step_s, (drop.end_s - drop.start_s) / 4);
    return this.within([drop.start_s - margin, drop.end_s + margin]);
  }

  within([startS, endS]) {
    return [Math.max(startS, this.whole[0]), Math.min(endS, this.whole[1])];
  }

  place(row) {
    const latitude = this.series.latitude?.[row], longitude = this.series.longitude?.[row];
    return latitude == null || longitude == null ? null : [latitude, longitude];
  }

  servingCell(row) {
    return this.cells[this.series.cell?.[row]];
  }

  /** A cell's RSRP on one sample, whether it serves or is a neighbour. */
  levelOf(pci, row) {
    if (this.series.pci?.[row] === pci) return this.series.rsrp_dbm[row];
    return this.neighbors.find((slot) => slot.pci[row] === pci)?.dbm[row] ?? null;
  }

  /** The stretches in which a series keeps one value. */
  stays(name, range) {
    const values = this.series[name], stays = [];
    for (const row of this.rows(range)) {
      const last = stays.at(-1), half = this.step_s / 2, time = this.times[row];
      if (last && last.value === values[row]) last.end = time + half;
      else stays.push({ value: values[row], start: last?.end ?? time - half, end: time + half });
    }
    return stays.filter((stay) => stay.value != null);
  }

  /** A value of a series that names something, in words. */
  named(name, value) {
    if (value == null) return "–";
    if (name === "generation") return value ? `${value}G` : "no service";
    if (name === "arfcn") return `ARFCN ${value}`;
    return `${name === "serving" && !this.series.pci ? "cell" : "PCI"} ${value}`;
  }
}
