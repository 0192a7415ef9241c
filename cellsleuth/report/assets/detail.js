// The list of a drive's drops, and all that is known of the chosen one.

class Detail {
  constructor(parent, drive, select) {
    Object.assign(this, { drive, select });
    this.rows = drive.drops.map((drop) => tableRow(
      [el("button", { type: "button", class: "link", "aria-label": `Show drop ${drop.number}` }, drop.number),
        clock(drop.start_s), duration(drop.seconds), figure(drop.mean_mbps), drop.title],
      { click: () => select(drop) }));
    this.list = el("div", { class: "drops" }, table("", ["Drop", "Start", "Lost", "Mbps", "Cause"], this.rows));
    this.body = el("article", { class: "detail" });
    parent.append(...(drive.drops.length > 1 ? [this.list] : []), this.body);
  }

  show(drop) {
    const { drive, list } = this, row = this.rows[drop.number - 1], picture = el("figure");
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    row.setAttribute("aria-current", "true");
    const hidden = row.offsetTop - row.offsetHeight < list.scrollTop ||
      row.offsetTop + row.offsetHeight > list.scrollTop + list.clientHeight;
    if (hidden) list.scrollTop = row.offsetTop - list.clientHeight / 2;
    const where = drop.place ? `, at ${drop.place.map((degrees) => degrees.toFixed(5)).join(", ")}` : "";
    this.destroy();
    refill(this.body,
      el("h2", {}, `Drop ${drop.number}: ${drop.title}`, drop.determined && ` (${drop.label})`),
      el("p", { class: "muted" },
        `${clock(drop.start_s)} to ${clock(drop.end_s)}, low for ${duration(drop.seconds)} at ${figure(drop.mean_mbps)} Mbps. `,
        `Serving: ${drop.cell}${where}. Decided by ${drop.decided_by}. ${drop.confidence}`),
      drop.account && el("p", {}, drop.account),
      el("p", {}, drop.evidence),
      drop.fix && el("p", { class: "fix" }, el("strong", {}, "Fix. "), drop.fix.action),
      picture,
      drop.path.length > 0 && [
        el("h3", {}, "Causal path"),
        el("ol", { class: "path" }, [drop.title, ...drop.path.slice(1)].map((step) => el("li", {}, step))),
      ],
      drop.contributing.length > 0 && el("p", {}, `Contributing: ${drop.contributing.join("; ")}.`),
      factorTable(drop), chain(drop), transcript(drop));
    this.plot = drawPicture(picture, drive, drop);
  }

  destroy() {
    this.plot?.destroy();
  }
}

function factorTable({ factors }) {
  const measured = factors.filter(([, , , worse]) => worse != null);
  if (!measured.length) return null;
  const rows = measured.map(([title, good, during, worse]) => tableRow([
    title === "BLER" ? "BLER, %" : title, figure(good),
    worse ? el("strong", { class: "holds" }, `${figure(during)} (worse)`) : figure(during),
  ]));
  return table("factors", ["Mean", "Good samples nearby", "This drop"], rows);
}

function chain(drop) {
  const checks = drop.checks.map(([title, status, finding], i) => ({ title, status, finding, step: i + 1 }));
  const having = (status) => checks.filter((check) => check.status === status);
  const item = ({ title, finding, step, status }) => el("li", { value: step },
    el("strong", {}, title),
    status === "holds" && (title === drop.title ? " (root cause)" : " (contributing)"), `. ${finding}`);
  const needs = [...new Set(having("unknown").map((check) => check.finding))].map((need) => {
    const titles = having("unknown").filter((check) => check.finding === need).map((check) => check.title);
    return el("li", {}, el("strong", {}, titles.join("; ")), `. ${need}`);
  });
  const group = (status, heading, list) => having(status).length > 0 && el("details", { open: "", class: "checks" },
    el("summary", { class: status }, `${heading} (${having(status).length})`), list);
  return checks.length > 0 && [
    el("h3", {}, "The checks, numbered in the order of the chain"),
    group("holds", "● Holds", el("ol", {}, having("holds").map(item))),
    group("ruled_out", "✕ Ruled out", el("ol", {}, having("ruled_out").map(item))),
    group("unknown", "? Could not be checked", el("ul", {}, needs)),
  ];
}

function transcript(drop) {
  return [
    el("h3", {}, "The model's tool calls"),
    drop.transcript.length
      ? el("dl", { class: "transcript" }, drop.transcript.map(([who, words]) => [el("dt", {}, who), el("dd", {}, words)]))
      : el("p", { class: "muted" }, "No model ran on this drop. The rules ran the checks above."),
  ];
}
