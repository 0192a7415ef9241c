// Puts a report together, and links the map, the charts and the chosen drop.

/** Fills `root`, and tells `onSelect` of each chosen drop. */
function showReport(root, view, onSelect = () => {}) {
  const drops = view.drives.flatMap((drive) =>
    drive.drops.map((drop, i) => Object.assign(drop, { drive, number: i + 1 })));
  const stage = el("div");
  const chooser = el("select", { change: () => open(view.drives[chooser.selectedIndex]) },
    view.drives.map((drive) => el("option", {}, `${drive.name} (${counted(drive.drops.length, "drop")})`)));
  let current = null;

  function open(data) {
    if (current?.data === data) return;
    current?.destroy();
    chooser.selectedIndex = view.drives.indexOf(data);
    current = { data, ...showDrive(stage, new Drive(data), onSelect) };
  }

  function select(drop) {
    open(drop.drive);
    current.select(drop);
  }

  const jump = (drop) => (select(drop), stage.scrollIntoView());

  root.classList.add("report");
  refill(root, summary(view, drops, jump), placeSection(view.by_place), view.kpis.map(kpiSection),
    view.drives.length > 1 && el("label", { class: "chooser" }, "Drive ", chooser), stage);
  open(view.drives[0]);
  return { select, destroy: () => current.destroy() };
}

function showDrive(stage, drive, onSelect) {
  let [range, chosen] = [drive.whole, drive.longestFirst[0]];
  const shown = el("span", { class: "muted range" });
  // In one column the explanation lies a screen below the map.
  const why = button("", () => detail.body.scrollIntoView(), { class: "link why" });

  function zoom([startS, endS]) {
    const extraS = Math.max(0, 4 * drive.step_s - (endS - startS)) / 2;
    range = drive.within([startS - extraS, endS + extraS]);
    const [first, last] = [Math.max(range[0], drive.times[0]), Math.min(range[1], drive.times.at(-1))];
    shown.textContent = `${day(first)} ${clock(first)} to ${day(first) === day(last) ? "" : `${day(last)} `}${clock(last)}`;
    charts.show(range, chosen);
    map?.show(range, chosen);
  }

  function select(drop, wanted = drive.around(drop)) {
    chosen = drop;
    why.textContent = `Drop ${drop.number}: ${drop.title}. See why ↓`;
    detail.show(drop);
    zoom(wanted);
    onSelect(drop);
  }

  function hover(row, source) {
    charts.point(row, source);
    map?.point(row);
  }

  const scaled = (factor) => {
    const middle = (range[0] + range[1]) / 2, half = (factor * (range[1] - range[0])) / 2;
    zoom([middle - half, middle + half]);
  };
  const step = (by) => select(drive.drops.at((chosen.number - 1 + by) % drive.drops.length));
  const overview = el("section", { class: "overview" },
    el("div", { class: "toolbar" },
      button("Whole drive", () => zoom(drive.whole)),
      button("Zoom in", () => scaled(0.5)), button("Zoom out", () => scaled(2)),
      drive.drops.length > 1 && [button("‹ Previous drop", () => step(-1)), button("Next drop ›", () => step(1))],
      shown),
    chosen && why,
    !drive.series.band && el("p", { class: "muted" }, "This log has no GPS positions, so there is no map."));
  const side = el("section", { class: "side" });
  refill(stage, el("div", { class: "drive" }, overview, chosen != null && side), reading(drive));

  const links = { select, zoom, hover };
  const map = drive.series.band ? new RouteMap(overview, drive, links) : null;
  const charts = new Charts(overview, drive, links);
  const detail = new Detail(side, drive, select);
  overview.append(el("p", { class: "muted hint" }, "Drag across a chart to zoom. Click a drop in a chart, the map or the list to see why."));
  if (chosen) select(chosen, drive.whole);
  else zoom(drive.whole);
  return { select, destroy: () => [map, charts, detail].forEach((part) => part?.destroy()) };
}
