// The KPI tables, and the places that cost most over several passes.

const SHOWN_LOGS = 10, SHOWN_PLACES = 5;

/** A table from rows of text, of which the first is the header. */
function textTable(className, [header, ...rows]) {
  const marked = (text) => (["pass", "fail"].includes(text) ? el("strong", { class: text }, text) : text);
  return table(className, header, rows.map((row) => tableRow(row.map(marked))));
}

function kpiSection(kpis) {
  const hasTargets = kpis.targets.length > 1, hasLogs = kpis.by_log.length > 1;
  return el("details", { class: "kpis", open: (hasTargets || hasLogs) && "" },
    el("summary", {}, el("h2", {}, kpis.heading)),
    el("div", { class: "columns" },
      el("div", { class: "wide" },
        hasTargets && textTable("figures targets", kpis.targets), textTable("figures", kpis.statistics)),
      el("dl", {}, kpis.facts.map(([title, text]) => [el("dt", {}, title), el("dd", {}, text)]))),
    hasLogs && el("div", { class: "wide" }, folded(textTable("figures logs", kpis.by_log), SHOWN_LOGS, "logs")));
}

/** Only where some place was driven again does this add to the list of drops. */
function placeSection(places) {
  if (!places.some((place) => place.passes > 1)) return null;
  const rows = places.map((place) => tableRow([
    place.name, duration(place.seconds), `${place.failed_passes} of ${place.passes}`,
    [el("strong", {}, place.cause), ". ", place.action],
  ]));
  const whole = table("places", ["Place", "Lost", "Passes that failed", "Cause and action"], rows);
  return el("section", { class: "worst wide" }, el("h2", {}, "Worst places"), folded(whole, SHOWN_PLACES, "places"));
}
