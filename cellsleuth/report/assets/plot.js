// One uPlot chart over time, and the keys of its legend.

const TIME_STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400, 604800, 6048e3];
const LINE_STYLES = [[BLUE, 2, []], [ORANGE, 1.25, [6, 3]], ["#2e7d5b", 1.25, [2, 2]], [GREY, 1, [8, 2, 2, 2]]];
const AXIS_PX = 24;

/** A chart of lines over time that follows the width of its parent. */
function timePlot(parent, { times, lines, height, limit, timeAxis, top = 5, yAxis = {}, yRange, ...rest }) {
  const axis = { stroke: GREY, font: "11px system-ui, sans-serif", ticks: { show: false }, grid: { stroke: "#eceef2", width: 1 } };
  const padded = (_, low, high) =>
    low == null && limit == null ? [0, 1]
      : uPlot.rangeNum(Math.min(low ?? limit, limit ?? low), Math.max(high ?? limit, limit ?? high), 0.1, true);
  const plot = new uPlot({
    width: parent.clientWidth, height: height + (timeAxis ? AXIS_PX : 0),
    padding: [top, 8, timeAxis ? 0 : 5, 0], legend: { show: false }, cursor: { show: false },
    scales: { x: { time: false }, y: { range: yRange ?? padded } },
    axes: [
      { ...axis, incrs: TIME_STEPS_S, space: 70, size: timeAxis ? AXIS_PX : 0,
        values: (own, ticks) => ticks.map((tick) => (timeAxis && own.valToPos(tick, "x") < own.width - 84 ? clock(tick) : "")) },
      { ...axis, size: 52, space: 20, values: (_, ticks) => ticks.map(figure), ...yAxis },
    ],
    series: [{}, ...lines.map((line, i) => {
      const [stroke, width, dash] = LINE_STYLES[i], { values, paths = uPlot.paths.linear() } = line;
      // A sample between two gaps makes no line, so it gets a dot.
      const lone = [...values.keys()].filter((row) => values[row] != null && (values[row - 1] ?? values[row + 1]) == null);
      const points = { show: false, filter: () => lone, size: 3, fill: stroke };
      return { stroke, width: width * 0.8, dash, points, paths };
    })],
    ...rest,
  }, [times, ...lines.map((line) => line.values)], parent);
  const watcher = new ResizeObserver(() => {
    if (parent.clientWidth && parent.clientWidth !== plot.width) plot.setSize({ width: parent.clientWidth, height: plot.height });
  });
  watcher.observe(parent);
  (plot.hooks.destroy ??= []).push(() => watcher.disconnect());
  return plot;
}

const keyed = (i, ...words) => el("span", {}, swatch(...LINE_STYLES[i]), words);
const limitKey = (words) => el("span", {}, swatch(INK, 1, [4, 4]), words);
