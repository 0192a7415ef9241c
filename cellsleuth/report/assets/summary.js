// The top of a report: what went wrong, what it cost, and what to do, by cell.

const SHOWN_CELLS = 5, SHOWN_CAUSES = 7, SHOWN_LINKS = 3;

function summary(view, drops, show) {
  const [first] = view.drives, single = view.drives.length === 1;
  const head = el("header", {},
    el("h1", {}, single ? first.name : counted(view.drives.length, "drive")),
    view.warnings.map((warning) => el("p", { class: "warning" }, warning)),
    el("p", { class: "headline" }, headline(view, drops)),
    view.drives
      .filter((drive) => !["good", "drops"].includes(drive.assessment))
      .map((drive) => el("p", { class: "assessment" }, !single && `${drive.name}: `, drive.assessed)));
  const outlook = [whatIf(view), plan(view.plan)];
  if (!drops.length || (single && first.is_question)) return [head, outlook];
  const total = sum(view.drives, (drive) => drive.seconds);
  return [head, el("div", { class: "summary" }, causes(view, total), actions(view, drops, show)), outlook];
}

function plan({ headline, actions }) {
  return actions.length > 0 && el("section", { class: "plan" },
    el("h2", {}, "Plan"), el("p", {}, headline),
    el("ol", {}, actions.map((action) => el("li", {}, action))));
}

function whatIf({ drives }) {
  const asked = drives.filter((drive) => drive.what_if.length);
  return asked.length > 0 && el("section", { class: "what-if" },
    el("h2", {}, "What if"),
    asked.map(({ name, what_if: [whole, ...drops] }) => [
      el("p", {}, drives.length > 1 && `${name}: `, whole),
      drops.length > 0 && el("ul", {}, drops.map((line) => el("li", {}, line))),
    ]));
}

function headline(view, drops) {
  const [first] = view.drives, single = view.drives.length === 1;
  const target = single ? `the ${figure(first.threshold_mbps)} Mbps target` : "the target";
  const total = sum(view.drives, (drive) => drive.seconds), lost = sum(drops, (d) => d.seconds);
  const loaded = view.drives.some((drive) => drive.assessment !== "link_not_loaded");
  if (!drops.length && !loaded) return `No test traffic to judge in ${duration(total)}.`;
  if (!drops.length) return `No drop below ${target} in ${duration(total)}.`;
  if (single && first.is_question) {
    const [drop] = drops, option = first.options.find(({ label }) => label === drop.label);
    return [
      drop.determined ? "Root cause: " : "", el("strong", {}, drop.title), ". ",
      option && `${drop.determined ? "Answer" : "Nearest option"} ${option.label}: ${option.text}`,
    ];
  }
  const determined = drops.filter((drop) => drop.determined), open = lost - sum(determined, (d) => d.seconds);
  const worst = view.by_cause.find((loss) => determined.some((drop) => drop.title === loss.name));
  return [
    `${counted(drops.length, "drop")} below ${target} cost `, el("strong", {}, duration(lost)),
    ` of ${duration(total)}, or `, el("strong", {}, percent(lost / total)), " of the time. ",
    worst && ["Costliest cause: ", el("strong", {}, worst.name), `, with ${percent(worst.seconds / lost)} of the loss. `],
    determined.length < drops.length && `No cause was found for ${percent(open / lost)} of the loss.`,
  ];
}

function causes(view, total) {
  const most = view.by_cause[0].seconds;
  const rows = view.by_cause.map((loss) => tableRow([
    [loss.name, el("div", { class: "bar", style: { width: `${(100 * loss.seconds) / most}%` } })],
    loss.drops, duration(loss.seconds), percent(loss.seconds / total),
  ]));
  const whole = table("causes", ["Cause", "Drops", "Lost", "Of drive"], rows);
  return el("section", {}, el("h2", {}, "What went wrong"), folded(whole, SHOWN_CAUSES, "causes"),
    view.unexplained.flatMap(({ finding, profile }) => [el("p", {}, finding), el("pre", {}, profile)]));
}

function actions(view, drops, show) {
  const longest = [...drops].sort((a, b) => b.seconds - a.seconds);
  const action = (cell, loss) => {
    const own = longest.filter((drop) => drop.cell === cell.name && drop.title === loss.name);
    const links = own.slice(0, SHOWN_LINKS).map((drop) =>
      button(`${view.drives.length > 1 ? `${drop.drive.name}, drop` : "Drop"} ${drop.number}`,
        () => show(drop), { class: "link" }));
    return el("p", {},
      el("strong", {}, loss.name), cell.causes.length > 1 ? ` (${duration(loss.seconds)}). ` : ". ",
      loss.action ?? "No check holds. Each drop lists the data that could settle it.", " ", links,
      own.length > SHOWN_LINKS && ` and ${own.length - SHOWN_LINKS} more`);
  };
  const rows = view.by_cell.map((cell) => {
    const main = cell.causes.find((loss) => loss.action) ?? cell.causes[0];
    const rest = cell.causes.filter((loss) => loss !== main);
    const others = rest.length > 0 && el("details", {},
      el("summary", { class: "muted" }, `Also: ${rest.map((loss) => loss.name).join("; ")}`),
      rest.map((loss) => action(cell, loss)));
    const failed = cell.passes > 1 && el("p", { class: "muted" }, `${cell.failed_passes} of ${cell.passes} passes failed`);
    return tableRow([[cell.name, failed], duration(cell.seconds), [action(cell, main), others]]);
  });
  const whole = table("actions", ["Cell", "Lost", "Cause and action"], rows);
  return el("section", {},
    el("h2", {}, "What to do, worst cell first"), folded(whole, SHOWN_CELLS, "cells"));
}

/** A table that shows its first rows until the reader asks for all. */
function folded(whole, shown, things) {
  const rows = [...whole.tBodies[0].rows], rest = rows.slice(shown);
  const toggle = () => {
    const hidden = !rest[0].classList.contains("folded");
    for (const row of rest) row.classList.toggle("folded", hidden);
    more.textContent = hidden ? `Show all ${rows.length} ${things}` : `Show the first ${shown}`;
  };
  const more = button("", toggle, { class: "link" });
  if (rest.length) toggle();
  return [whole, rest.length > 0 && more];
}

/** How a drive was read, and what was left out. */
function reading(drive) {
  const kinds = [...new Set(drive.pauses.map((pause) => pause.kind))];
  const lines = [
    `${drive.direction === "uplink" ? "Uplink target" : "Target"}: ${figure(drive.threshold_mbps)} Mbps (${drive.threshold_source}).`,
    ...drive.notes,
    ...kinds.map((kind) => {
      const own = drive.pauses.filter((pause) => pause.kind === kind);
      return `Not counted as drops, ${kind}: ${duration(sum(own, (p) => p.seconds))} in all.`;
    }),
    drive.thinned && `The charts show fewer than the log's ${drive.samples} samples. They keep ` +
      "the lowest and highest throughput of each stretch, and every drop. The checks used all.",
  ];
  const columns = Object.entries(drive.columns).map((pair) => tableRow(pair));
  return el("section", { class: "notes" },
    el("h2", {}, "Notes"),
    el("ul", {}, lines.filter(Boolean).map((line) => el("li", {}, line))),
    columns.length > 0 && el("details", {},
      el("summary", {}, "Columns that were read"), table("", ["Measurement", "Header"], columns),
      drive.unread.length > 0 && el("p", {}, `Not read: ${drive.unread.join("; ")}`)));
}
