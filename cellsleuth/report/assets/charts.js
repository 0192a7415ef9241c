// Time charts that share one cursor and one range.

const MEASURES = {
  throughput_mbps: "Throughput, Mbps", rsrp_dbm: "RSRP, dBm", sinr_db: "SINR, dB",
  prb: "Scheduled RBs", speed_kmh: "Speed, km/h", grants: "Grants", cce_failure: "CCE failure rate",
};
const STRIPS = { serving: "serving", anchor_pci: "anchor", generation: "RAT" };
const STRIP_PX = 17, CLICK_PX = 4;
const EVENT_KEY = ["✕ connection lost", "△ random access failed"];

class Charts {
  constructor(parent, drive, { select, zoom, hover }) {
    Object.assign(this, { drive, select, zoom, hover, range: drive.whole, readers: [] });
    const names = ["throughput_mbps", "rsrp_dbm", "sinr_db", "prb"], { series } = drive;
    const specs = [...names.filter((name) => series[name]).map((name) => this.measure(name)), ...this.strips()];
    this.plots = specs.map((spec, i) => this.add(parent, { ...spec, timeAxis: i === 0 || i === specs.length - 1 }));
    const absent = names.filter((name) => !series[name]).map((name) => MEASURES[name].split(",")[0]);
    if (absent.length) parent.append(el("p", { class: "muted" }, `Not in this log: ${absent.join(", ")}.`));
  }

  measure(name) {
    const { drive } = this, values = drive.series[name];
    const read = (row) => `${figure(values[row])} at ${clock(drive.times[row])}`;
    const spec = { title: MEASURES[name], lines: [{ values }], read, height: 72 };
    if (name === "prb") return { ...spec, yRange: (_, __, high) => [0, 1.1 * (high || 1)] };
    if (name === "throughput_mbps") {
      const shaded = el("span", {}, swatch(DROP_FILL, 10), "numbered drop");
      const hatched = svg("svg", { width: 20, height: 10 }, svg("path", { d: "M0 10L10 0M5 10L15 0M10 10L20 0", stroke: HATCH }));
      const paused = drive.pauses.length > 0 && el("span", {}, hatched, "idle, paused or no data");
      // A few bursts would otherwise flatten every drop against the axis.
      const sorted = Float32Array.from(values.filter(isKnown)).sort();
      const ceiling = Math.max(4 * drive.threshold_mbps, 2 * sorted[Math.floor(0.95 * sorted.length)]);
      const cut = sorted.at(-1) > ceiling && el("span", {}, `cut off at ${figure(ceiling)}`);
      const keys = [limitKey(`target ${figure(drive.threshold_mbps)}`), shaded, paused, cut];
      const yRange = (_, __, high) => [0, Math.min(ceiling, 1.08 * Math.max(high, drive.threshold_mbps))];
      return { ...spec, keys, yRange, limit: drive.threshold_mbps, height: 112, top: 16, numbered: true };
    }
    if (name !== "rsrp_dbm" || !drive.neighbors.length) return spec;
    const neighbors = drive.neighbors.slice(0, LINE_STYLES.length - 1);
    const keys = ["serving", "best neighbour", "2nd", "3rd"].slice(0, neighbors.length + 1).map((key, i) => keyed(i, key));
    const lines = [{ values }, ...neighbors.map(({ dbm }) => ({ values: dbm }))];
    const heard = (row) => neighbors.filter(({ dbm }) => dbm[row] != null)
      .map(({ pci, dbm }) => `${drive.named("pci", pci[row])}: ${figure(dbm[row])}`);
    return { ...spec, lines, keys, height: 104, read: (row) => [`serving: ${figure(values[row])}`, ...heard(row)].join(", ") };
  }

  strips() {
    const { drive } = this, { series, events } = drive;
    const names = Object.keys(STRIPS).filter((name) =>
      series[name] && (name !== "generation" || new Set(series[name].filter(isKnown)).size > 1));
    if (!names.length && !events.length) return [];
    const read = (row) => names.map((name) => `${STRIPS[name]}: ${drive.named(name, series[name][row])}`).join(", ");
    const labels = [...names.map((name) => STRIPS[name]), ...(events.length ? ["events"] : [])];
    const paint = (painter) => {
      names.forEach((name, i) => painter.strip(name, i * STRIP_PX, STRIP_PX - 2));
      painter.handovers(-4, STRIP_PX + 2);
      painter.events((names.length + 0.5) * STRIP_PX);
    };
    return [{
      title: "Handovers", read,
      keys: [`| ${counted(series.handovers_s.length, "change")} of serving cell in the drive`, ...(events.length ? EVENT_KEY : [])]
        .map((key) => el("span", {}, key)),
      lines: [{ values: drive.times.map(() => null) }], yRange: [-labels.length, 0],
      yAxis: { splits: () => labels.map((_, i) => -i - 0.45), values: () => labels, grid: { show: false } },
      height: 5 + STRIP_PX * labels.length, paint,
    }];
  }

  add(parent, { title, keys, read, paint, numbered, ...spec }) {
    const { drive } = this, holder = el("div", { class: "plot", role: "img", "aria-label": `${title}, over time` });
    parent.append(el("div", { class: "legend" }, el("h3", {}, title), keys), holder);
    const readout = holder.appendChild(el("div", { class: "readout" }));
    this.readers.push((row) => (readout.textContent = row == null ? "" : read(row)));
    const overlay = (painter) => {
      paint?.(painter);
      painter.pauses(numbered);
      painter.bands(drive.drops, this.drop);
      if (!numbered) return;
      painter.numbers(this.drop);
      painter.limit(spec.limit);
    };
    const dragged = (plot) => {
      const { left, width } = plot.select;
      plot.setSelect({ width: 0, height: 0 }, false);
      if (width > CLICK_PX) this.zoom([left, left + width].map((x) => plot.posToVal(x, "x")));
    };
    const plot = timePlot(holder, {
      ...spec, times: drive.times,
      cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: CLICK_PX }, bind: { dblclick: () => () => this.zoom(drive.whole) } },
      hooks: { draw: [(own) => Painter.paint(own, drive, overlay)], setSelect: [dragged] },
    });
    const timeAt = (event) => plot.posToVal(event.clientX - plot.over.getBoundingClientRect().left, "x");
    fill(plot.over, {
      mousemove: () => this.hover(plot.cursor.idx, plot),
      mouseleave: () => this.hover(null, plot),
      click: (event) => this.selectAt(timeAt(event), plot),
    }, []);
    return plot;
  }

  selectAt(timeS, plot) {
    const reachS = plot.posToVal(CLICK_PX, "x") - plot.posToVal(0, "x");
    const apart = (drop) => Math.max(drop.start_s - timeS, timeS - drop.end_s) - this.drive.step_s / 2;
    const [nearest] = this.drive.drops.filter((drop) => apart(drop) <= reachS).sort((a, b) => apart(a) - apart(b));
    if (nearest) this.select(nearest);
  }

  show(range, drop) {
    Object.assign(this, { range, drop });
    for (const plot of this.plots) {
      plot.setScale("x", { min: range[0], max: range[1] });
      plot.redraw(false);
    }
  }

  point(row, source) {
    for (const read of this.readers) read(row);
    for (const plot of this.plots.filter((other) => other !== source)) {
      plot.setCursor({ left: row == null ? -10 : plot.valToPos(this.drive.times[row], "x"), top: 0 }, false);
    }
  }

  destroy() {
    for (const plot of this.plots) plot.destroy();
  }
}
