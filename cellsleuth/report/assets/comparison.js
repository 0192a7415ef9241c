// The report of `compare`: each trouble spot on a map and in a list, then the KPIs side by side.

const SHOWN_SPOTS = 8, SPOT_ZOOM = 16;
// Each route lies wider than the next, so that none hides another on a road that both drove.
const STROKES = [
  ["before", "route", "route before", { color: "#c3c9d3", weight: 13 }],
  ["before", "drops", "drop before", { color: "#f4a261", weight: 13 }],
  ["after", "route", "route after", { color: BLUE, weight: 2.5 }],
  ["after", "drops", "drop after", { color: RED, weight: 6 }],
];

function showComparison(root, view) {
  const stage = el("section", { class: "overview" }), rows = view.places.map(spotRow);
  const list = table("spots", ["", "Status", "Before", "After"], rows);
  root.classList.add("report");
  refill(root,
    el("header", {},
      el("h1", {}, view.title),
      view.warnings.map((warning) => el("p", { class: "warning" }, warning)),
      el("p", { class: "headline" }, view.headline)),
    el("div", { class: "columns" }, stage,
      el("section", { class: "wide" },
        rows.length > 0 && folded(list, SHOWN_SPOTS, "spots"), el("p", { class: "muted" }, view.minor))),
    comparedKpis(view),
    el("section", { class: "notes" },
      el("p", {}, `Before: ${view.before.logs.join(", ")}`), el("p", {}, `After: ${view.after.logs.join(", ")}`)));
  const showOnMap = drawSpots(stage, view, choose);

  function spotRow(spot, i) {
    const number = spot.place ? button(i + 1, () => (choose(i), showOnMap(spot)), { class: "link" }) : i + 1;
    return tableRow([
      number,
      [el("strong", { class: spot.kind }, spot.status), el("div", { class: "muted" }, spot.name)],
      spot.before,
      [spot.after, el("p", { class: "muted" }, spot.reason), spot.action && el("p", {}, `Fix: ${spot.action}`)],
    ]);
  }

  function choose(chosen) {
    rows.forEach((row, i) => row.toggleAttribute("aria-current", i === chosen));
    rows[chosen].classList.remove("folded");
    rows[chosen].scrollIntoView({ block: "nearest" });
  }
}

/** Returns a function that zooms to a spot. */
function drawSpots(stage, view, choose) {
  const places = [...view.before.route, ...view.after.route].flat();
  if (!places.length) {
    stage.append(el("p", { class: "muted" }, "These logs have no GPS positions, so there is no map."));
    return () => {};
  }
  const map = baseMap(stage, "Map of the trouble spots");
  const whole = () => map.fitBounds(places, { padding: [36, 36], maxZoom: CLOSEST_ZOOM, animate: false });
  whole();
  for (const [set, part, , style] of STROKES) L.polyline(view[set][part], { ...style, interactive: false }).addTo(map);
  view.places.forEach((spot, i) => {
    const options = { interactive: true, title: `Spot ${i + 1}: ${spot.status}`, zIndexOffset: -i };
    if (spot.place) mapLabel(spot.place, i + 1, `spot ${spot.kind}`, options).on("click", () => choose(i)).addTo(map);
  });
  const legend = STROKES.map(([, , name, { color, weight }]) => el("span", {}, swatch(color, Math.min(weight, 9)), name));
  stage.append(el("div", { class: "legend" }, legend, button("Whole route", whole, { class: "link" }), tileSwitch(map)));
  return (spot) => map.setView(spot.place, SPOT_ZOOM, { animate: false });
}

function comparedKpis(view) {
  const [where, differences] = view.shared_road ?? [];
  return el("div", { class: "columns kpis" },
    el("section", { class: "wide" },
      where && [el("h2", {}, where), textTable("figures shared", differences)],
      el("h2", {}, view.kpi_heading),
      view.targets.length > 1 && textTable("figures targets", view.targets),
      textTable("figures", view.statistics)),
    el("section", { class: "wide" }, textTable("figures facts", view.facts)));
}

showComparison(document.getElementById("report"), JSON.parse(document.getElementById("view").text));
