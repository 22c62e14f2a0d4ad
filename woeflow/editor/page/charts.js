// The small chart of a tile, bad rates over time, and what charts share.

// The report's colours, which people with any common colour blindness can tell apart.
const PALETTE = ["#12395B", "#D55E00", "#009E73", "#56B4E9", "#E69F00", "#CC79A7", "#0072B2", "#7A7A7A", "#B5A800", "#7A3E1D"];
const colourOf = (slot) => PALETTE[slot % PALETTE.length];

const largest = (values) => values.reduce((most, each) => Math.max(most, each ?? 0), 0);

/** A line through the points that have a height, with a gap at each that has none. */
function linePath(xs, ys) {
  return ys.map((y, at) => (y == null ? "" : `${ys[at - 1] == null ? "M" : "L"}${xs[at].toFixed(1)} ${y.toFixed(1)}`)).join("");
}

/** Round rates from 0 to above the highest. */
function rateTicks(highest) {
  const step = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25].find((each) => highest <= 5 * each);
  return Array.from({ length: Math.max(1, Math.ceil(highest / step - 1e-9)) + 1 }, (_, at) => at * step);
}

function rateAxis(ticks, yOf, left, right) {
  return ticks.map((tick) =>
    h(
      "g",
      h("line.grid", { x1: left, x2: right, y1: yOf(tick), y2: yOf(tick) }),
      h("text.tick", { x: left - 6, y: yOf(tick) + 4, "text-anchor": "end" }, percent(tick, ticks[1] < 0.01 ? 1 : 0)),
    ),
  );
}

/** Bars for the rows, and dots for the bad rate. Only the ranges of a number are joined by a line. */
function smallChart({ shares, rates, ordinary, kind }, width, height) {
  const step = width / Math.max(shares.length, 1);
  const xs = shares.map((_, at) => (at + 0.5) * step);
  const ys = rates.map((rate) => (rate == null ? null : height - 3 - ((height - 7) * rate) / (largest(rates) || 1)));
  const bars = shares.map((share, at) => {
    const tall = (0.75 * height * share) / largest(shares);
    return h("rect.rows", { x: (at + 0.1) * step, width: 0.8 * step, y: height - tall, height: tall });
  });
  return h(
    "svg.small-chart",
    { viewBox: `0 0 ${width} ${height}`, width, height, "aria-hidden": true },
    bars,
    kind === "number" && h("path.rate-line", { d: linePath(xs, ys.slice(0, ordinary)) }),
    ys.map((y, at) => y != null && h("circle.rate", { cx: xs[at], cy: y, r: height > 60 ? 3.5 : 1.9 })),
  );
}

function overTimeLegend(view) {
  const key = (slot, at) => h("span", { title: slot.label }, h("i.swatch", { style: `background: ${colourOf(at)}` }), at < view.ordinary ? at + 1 : shortened(slot.label, 14));
  return h("span.legend", view.slots.map((slot, at) => view.over_time.rates[at].some((rate) => rate != null) && key(slot, at)));
}

function overTimeChart(view) {
  const { periods, rates } = view.over_time;
  const [width, height, left, right, top, bottom] = [760, 190, 44, 740, 10, 166];
  const ticks = rateTicks(largest(rates.flat()));
  const yOf = (rate) => (rate == null ? null : bottom - ((bottom - top) * rate) / ticks.at(-1));
  const xs = periods.map((_, at) => left + ((right - left) * (at + 0.5)) / periods.length);
  const every = Math.ceil(periods.length / 10);
  const lines = view.slots.map((slot, at) =>
    h(
      "g",
      { style: `color: ${colourOf(at)}` },
      h("path.period-line", { d: linePath(xs, rates[at].map(yOf)), class: at >= PALETTE.length && "dashed" }),
      rates[at].map(
        (rate, period) =>
          rate != null &&
          h("circle.period", { cx: xs[period], cy: yOf(rate), r: 2.6 }, h("title", `${slot.label}, ${periods[period]}: ${percent(rate)}`)),
      ),
    ),
  );
  return h(
    "svg.chart",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Each bin's bad rate over time" },
    rateAxis(ticks, yOf, left, right),
    periods.map((name, at) => at % every === 0 && h("text.tick", { x: xs[at], y: height - 6, "text-anchor": "middle" }, name)),
    lines,
  );
}
