// What is painted on a chart besides its lines: drops, pauses, limits, stays and events.

const STRIP_SHADES = ["#e1ebf6", "#c3d6ec", "#a9c3e2", "#7fa3cf"];
const HATCH_TILE = el("canvas", { width: 6, height: 6 });
Object.assign(HATCH_TILE.getContext("2d"), { strokeStyle: HATCH }).stroke(new Path2D("M0 6L6 0"));

class Painter {
  /** In CSS pixels from the corner of the plot, and clipped to its width. */
  static paint(plot, drive, draw) {
    const { ctx, bbox } = plot;
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, 0, bbox.width, ctx.canvas.height);
    ctx.clip();
    ctx.translate(bbox.left, bbox.top);
    ctx.scale(uPlot.pxRatio, uPlot.pxRatio);
    Object.assign(ctx, { font: "11px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    draw(Object.assign(new Painter(), {
      plot, drive, ctx, width: bbox.width / uPlot.pxRatio, height: bbox.height / uPlot.pxRatio,
      range: [plot.scales.x.min, plot.scales.x.max],
    }));
    ctx.restore();
  }

  x(timeS) {
    return this.plot.valToPos(timeS, "x");
  }

  /** The visible part of a span, at least a pixel or two wide however far the chart is zoomed out. */
  extent(startS, endS) {
    if (endS < this.range[0] || startS > this.range[1]) return null;
    const left = Math.max(this.x(startS), 0);
    return [left, Math.max(Math.min(this.x(endS), this.width) - left, 1.5)];
  }

  box(color, left, top, width, height) {
    this.ctx.fillStyle = color;
    this.ctx.fillRect(left, top, width, height);
  }

  text(words, x, y, color = INK, room = Infinity) {
    const { ctx } = this, width = ctx.measureText(words).width;
    ctx.fillStyle = color;
    if (width + 4 <= room) ctx.fillText(words, Math.min(Math.max(x, width / 2), this.width - width / 2), y);
  }

  bands(drops, chosen) {
    for (const drop of drops) {
      const [left, width] = this.extent(...this.drive.span(drop)) ?? [];
      if (!width) continue;
      this.box(DROP_FILL, left, 0, width, this.height);
      if (drop === chosen) for (const x of [left, left + width - 1]) this.box(RED, x, 0, 1, this.height);
    }
  }

  /** Hatched, so that more than their colour tells them from drops. */
  pauses(labelled) {
    const hatch = this.ctx.createPattern(HATCH_TILE, "repeat");
    for (const pause of this.drive.pauses) {
      const [left, width] = this.extent(...this.drive.span(pause)) ?? [];
      if (!width) continue;
      this.box(hatch, left, 0, width, this.height);
      if (labelled) this.text(pause.kind, left + width / 2, 9, INK, width);
    }
  }

  numbers(chosen) {
    const free = spacer(26, 1);
    for (const drop of new Set([chosen, ...this.drive.longestFirst])) {
      const [left, width] = (drop && this.extent(...this.drive.span(drop))) ?? [];
      if (!width) continue;
      this.box(RED, left, -3, width, 3);
      if (free({ x: left + width / 2, y: 0 })) this.text(drop.number, left + width / 2, -9, RED);
    }
  }

  limit(value) {
    const y = this.plot.valToPos(value, "y");
    for (let x = 0; x < this.width; x += 8) this.box(INK, x, y - 0.5, 4, 1);
  }

  /** A strip with one block for each stay on a cell or a technology, named where there is room. */
  strip(name, top, height) {
    let dark = true;
    this.drive.stays(name, this.range).forEach(({ value, start, end }, i, stays) => {
      const [left, width] = this.extent(start, end) ?? [], words = this.drive.named(name, value);
      if (value !== stays[i - 1]?.value) dark = !dark;
      if (!width) return;
      // An older technology is darker, so that a short fallback shows on a long drive.
      const shade = name === "generation" ? { 5: 0, 4: 2 }[value] ?? 3 : +dark;
      this.box(STRIP_SHADES[shade], left, top, width, height);
      const fits = this.ctx.measureText(words).width + 4 <= width;
      this.text(fits ? words : words.split(" ").at(-1), left + width / 2, top + height / 2, INK, width);
    });
  }

  handovers(top, height) {
    const all = this.drive.series.handovers_s;
    const times = all.slice(...this.range.map((timeS) => bisect(all, timeS)));
    // Paler where they crowd, so that their density still shows.
    const color = `rgba(28, 36, 48, ${Math.min(1, Math.max(0.08, this.width / (6 * times.length)))})`;
    for (const time of times) this.box(color, this.x(time - this.drive.step_s / 2) - 0.5, top, 1, height);
  }

  events(y) {
    for (const { time_s: time, kind } of this.drive.events) {
      if (this.extent(time, time)) this.text(kind === "loss" ? "✕" : "△", this.x(time), y, RED);
    }
  }
}
