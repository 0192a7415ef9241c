// The picture that fits a drop's cause. pictures.py chooses the kind.

const MOST_RUNGS = 12, MOST_EVENTS = 4;

const PICTURES = {
  /** One measurement against its limit. */
  level(drive, rows, { series, limit }) {
    const bound = limit ?? drive.threshold_mbps;
    return {
      title: MEASURES[series], limit: bound,
      keys: [limitKey(`${limit == null ? "target" : "limit"} ${figure(bound)}`)],
      lines: [{ values: rows.map((row) => drive.series[series][row]) }],
    };
  },

  /** The serving cell and its rival, each followed by its PCI through any handover. */
  rivals(drive, rows, { pci, rival }, drop) {
    const during = drive.rows(drive.span(drop));
    const heard = [...new Set(drive.neighbors.flatMap((slot) => during.map((row) => slot.pci[row])))];
    const power = (cell) => sum(during, (row) => 10 ** ((drive.levelOf(cell, row) ?? -Infinity) / 10));
    const strongest = heard.filter(isKnown).sort((a, b) => power(b) - power(a));
    const pcis = [...new Set([pci, rival, ...strongest].filter(isKnown))].slice(0, 3);
    const roles = (cell) => (cell === pci ? ", serving" : cell === rival ? ", rival" : "");
    return {
      title: "RSRP by cell, dBm",
      keys: pcis.map((cell, i) => keyed(i, `PCI ${cell}${roles(cell)}`)),
      lines: pcis.map((cell) => ({ values: rows.map((row) => drive.levelOf(cell, row)) })),
    };
  },

  /** A ladder with a rung for each cell, frequency or technology that the phone was on. */
  changes(drive, rows, { series }, drop) {
    const names = [series, ...(series === "serving" && drive.series.anchor_pci ? ["anchor_pci"] : [])];
    const rung = (name, row) => {
      const value = drive.series[name][row];
      return value == null ? null : name === "anchor_pci" ? `LTE ${value}` : drive.named(name, value);
    };
    const rungs = [...new Set(names.flatMap((name) => rows.map((row) => rung(name, row))))].filter(Boolean);
    if (series === "generation") rungs.sort((a, b) => (parseInt(a) || 0) - (parseInt(b) || 0));
    const [startS, endS] = drive.around(drop);
    const events = [...new Set(drive.events
      .filter((event) => event.time_s >= startS && event.time_s <= endS)
      .sort((a, b) => (b.kind === "loss") - (a.kind === "loss"))
      .map(({ kind, name, time_s: time }) => `${kind === "loss" ? "✕" : "△"} ${clock(time)} ${name}`))];
    const height = Math.max(100, 20 * Math.min(rungs.length + 1, MOST_RUNGS));
    const labelled = rungs.map((_, i) => i).filter((i) => i % Math.ceil(rungs.length / MOST_RUNGS) === 0);
    const levels = (name) => rows.map((row) => (rung(name, row) ? rungs.indexOf(rung(name, row)) : null));
    return {
      title: { serving: "Serving cell", arfcn: "Frequency", generation: "Technology" }[series],
      keys: [
        names.length > 1 && names.map((name, i) => keyed(i, STRIPS[name])),
        events.slice(0, MOST_EVENTS).map((event) => el("span", {}, event)),
        events.length > MOST_EVENTS && el("span", {}, `and ${events.length - MOST_EVENTS} more`),
      ],
      lines: names.map((name) => ({ values: levels(name), paths: uPlot.paths.stepped({ align: 1 }) })),
      // A change lies halfway between two samples, as the edges of a drop do.
      times: rows.map((row) => drive.times[row] - drive.step_s / 2),
      yRange: [-0.6, rungs.length], height, events: true,
      yAxis: { size: 24 + 6.5 * Math.max(0, ...rungs.map((name) => name.length)), splits: () => labelled, values: () => labelled.map((i) => rungs[i]) },
    };
  },
};

/** Draws into a parent that is already in the page, and returns the plot, if it is one. */
function drawPicture(parent, drive, drop) {
  const heading = (title, keys) => el("div", { class: "legend" }, el("h3", {}, title), keys);
  if (drop.picture.kind === "beam") {
    const { title, keys, drawing } = beamPicture(drop.picture, parent.clientWidth);
    parent.append(heading(title, keys), drawing);
    return null;
  }
  const [min, max] = drive.around(drop), rows = drive.rows([min, max]);
  const { title, keys, events, ...spec } = PICTURES[drop.picture.kind](drive, rows, drop.picture, drop);
  const holder = el("div", { class: "plot", role: "img", "aria-label": title });
  parent.append(heading(title, [keys, el("span", {}, swatch(DROP_FILL, 10), "this drop")]), holder);
  const overlay = (painter) => {
    painter.bands([drop], drop);
    if (spec.limit != null) painter.limit(spec.limit);
    if (events) painter.events(7);
  };
  const plot = timePlot(holder, {
    times: rows.map((row) => drive.times[row]), height: 130, timeAxis: true, ...spec,
    hooks: { draw: [(own) => Painter.paint(own, drive, overlay)] },
  });
  plot.setScale("x", { min, max });
  return plot;
}
