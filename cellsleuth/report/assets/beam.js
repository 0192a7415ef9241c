// The side view of a cell's main lobe, with the stretch on which throughput was low.

function beamPicture(beam, widthPx) {
  const width = Math.max(widthPx, 280), height = 210, left = 44, top = 14, ground = height - 42;
  const reachM = 1.2 * Math.max(beam.far_m, beam.limit_m ?? 0, 10), ceilingM = 1.25 * Math.max(beam.height_m, 3);
  const x = (metres) => left + ((width - left - 8) * metres) / reachM;
  const y = (metres) => ground - ((ground - top) * metres) / ceilingM;
  const mast = [x(0), y(beam.height_m)];
  /** Where a ray at this angle below the horizon leaves the picture. */
  const end = (degrees) => {
    const slope = Math.tan((Math.max(-89, Math.min(89, degrees)) * Math.PI) / 180);
    const run = Math.min(reachM, Math.abs((slope > 0 ? beam.height_m : ceilingM - beam.height_m) / slope));
    return [x(run), y(beam.height_m - run * slope)];
  };
  const lobe = (tilt) => {
    const [upper, lower] = [tilt - beam.beamwidth_deg / 2, tilt + beam.beamwidth_deg / 2].map(end);
    const right = Math.max(upper[0], lower[0], end(tilt)[0]);
    return [upper, mast, lower, [right, lower[1]], [right, upper[1]]];
  };
  const label = (words, [px, py], anchor = "middle", color = GREY) =>
    svg("text", { x: px, y: py, "text-anchor": anchor, fill: color }, words);
  const line = (from, to, stroke, weight = 1, dash = null) =>
    svg("path", { d: `M${from}L${to}`, stroke, "stroke-width": weight, "stroke-dasharray": dash, "stroke-linecap": "round" });
  const [near, far] = [beam.near_m, beam.far_m].map((metres) => [x(metres), y(beam.phone_height_m)]);
  const stepM = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(reachM / 5))).find((n) => n >= reachM / 5);
  const ticks = Array.from({ length: Math.ceil((0.95 * reachM) / stepM) }, (_, i) => i * stepM);
  const away = beam.near_m === beam.far_m ? beam.far_m : `${beam.near_m}–${beam.far_m}`;
  const drawing = svg("svg", { viewBox: `0 0 ${width} ${height}`, class: "beam", role: "img", "aria-label": "Side view of the beam" },
    svg("polygon", { points: lobe(beam.downtilt_deg).join(" "), fill: BLUE, "fill-opacity": 0.25, stroke: BLUE }),
    beam.proposed_deg != null && svg("polyline",
      { points: lobe(beam.proposed_deg).slice(0, 3).join(" "), fill: "none", stroke: ORANGE, "stroke-width": 1.5, "stroke-dasharray": "6 3" }),
    line([left, ground], [width - 8, ground], INK),
    line([left, ground], mast, INK, 3),
    line(near, far, RED, 7),
    beam.limit_m != null && [
      line([x(beam.limit_m), top + 6], [x(beam.limit_m), ground], INK, 1, "4 4"),
      label(`limit ${figure(beam.limit_m)} m`, [x(beam.limit_m), top], "middle", INK),
    ],
    label(`phone, ${away} m`, [Math.min((near[0] + far[0]) / 2, width - 64), near[1] - 10], "middle", RED),
    label(`${figure(beam.height_m)} m`, [left - 5, mast[1] + 4], "end"),
    ticks.map((metres) => label(figure(metres), [x(metres), ground + 15])),
    label("Metres from the mast. Heights are not to the same scale.", [left + (width - left) / 2, ground + 33]));
  return {
    title: `Side view of PCI ${beam.pci}`,
    keys: [
      el("span", {}, swatch("#b3c9e2", 10), `main lobe: tilt ${figure(beam.downtilt_deg)}°, ${figure(beam.beamwidth_deg)}° wide`),
      beam.proposed_deg != null && el("span", {}, swatch(ORANGE, 1.5, [6, 3]), `its edges with the fix: tilt ${beam.proposed_deg}°`),
    ],
    drawing,
  };
}
