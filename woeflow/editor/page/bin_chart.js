// The open feature's chart: its fine bins, the card's bins over them, and cuts that can be dragged.

const PLOT = { width: 760, height: 262, left: 44, right: 752, top: 50, bottom: 238 };
const ROOM_FOR_POINTS = 22;

/** The fine bins that each bin spans, from one edge to another. A cut that is being dragged counts as moved. */
function binEdges(view) {
  if (view.kind === "category") {
    const starts = view.slots.slice(0, view.ordinary).map((_, slot) => view.fine.filter((each) => each.slot < slot).length);
    return [...starts, view.fine.length];
  }
  const edges = view.cuts.map((cut) => view.places.indexOf(cut) + 1);
  if (state.drag?.view === view) edges[state.drag.cut] = state.drag.edge;
  return [0, ...edges, view.fine.length];
}

function rateOf(fine) {
  const known = fine.filter((each) => each.bad_rate != null);
  const share = known.reduce((sum, each) => sum + each.share, 0);
  return share ? known.reduce((sum, each) => sum + each.share * each.bad_rate, 0) / share : null;
}

function dragCut(event, at, edges, step) {
  const frame = event.currentTarget.ownerSVGElement.getBoundingClientRect();
  const { places } = state.view;
  const drag = { view: state.view, cut: at, edge: edges[at + 1] };
  set({ drag });
  followDrag(event, {
    move({ clientX }) {
      const edge = Math.round((((clientX - frame.left) * PLOT.width) / frame.width - PLOT.left) / step);
      drag.edge = Math.min(Math.max(edge, edges[at] + 1), edges[at + 2] - 1);
      set();
    },
    async drop(end) {
      drag.isDropped = true;
      if (end && drag.edge !== edges[at + 1]) await moveCut(at, () => places[drag.edge - 1]);
      // The cut stays where it was let go until the new bins are here.
      await viewIsCurrent();
      if (state.drag === drag) set({ drag: null });
      if (drag.hasMissedView) loadView();
    },
  });
}

function cutKeys(event, at) {
  const way = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
  if (way) moveCut(at, (cut, view) => view.places[view.places.indexOf(cut) + way]);
  else if (["Delete", "Backspace"].includes(event.key)) mergeWithNext(at);
  else return;
  event.preventDefault();
}

function cutHandles(view, edges, xOf, step) {
  const rowEnds = [-Infinity, -Infinity];
  return edges.slice(1, -1).map((edge, at) => {
    const [cut, x] = [view.places[edge - 1], xOf(edge)];
    const wide = 12 + 6.4 * compact(cut).length;
    const row = x - wide / 2 < rowEnds[0] && rowEnds[1] < rowEnds[0] ? 1 : 0; // Close neighbours take turns.
    const y = row ? 4 : 25;
    rowEnds[row] = x + wide / 2 + 2;
    const props = {
      class: state.drag?.cut === at && "dragged",
      tabindex: 0,
      role: "slider",
      "aria-label": `Cut ${at + 1}`,
      "aria-valuenow": cut,
      onpointerdown: (event) => event.button === 0 && dragCut(event, at, edges, step),
      onkeydown: (event) => cutKeys(event, at),
      ondblclick: () => mergeWithNext(at),
    };
    return h(
      "g.cut",
      props,
      h("title", `${count(cut)}. Drag to move it, or double-click to merge its bins.`),
      h("rect.reach", { x: x - Math.min(7, step / 2), width: Math.min(14, step), y: PLOT.top, height: PLOT.bottom - PLOT.top }),
      h("line", { x1: x, x2: x, y1: y + 18, y2: PLOT.bottom }),
      h("rect.grip", { x: x - wide / 2, width: wide, y, height: 19, rx: 4 }),
      h("text", { x, y: y + 13.5, "text-anchor": "middle" }, compact(cut)),
    );
  });
}

/** Between any two fine bins of one bin, a click makes a cut. */
function splitters(view, edges, xOf, step) {
  return view.places.map((cut, at) => {
    const x = xOf(at + 1);
    return (
      !edges.includes(at + 1) &&
      h(
        "g.splitter",
        { onclick: () => addCut(cut) },
        h("title", `Split at ${count(cut)}`),
        h("rect.reach", { x: x - step / 4, width: step / 2, y: PLOT.top, height: PLOT.bottom - PLOT.top }),
        h("line", { x1: x, x2: x, y1: PLOT.top, y2: PLOT.bottom }),
      )
    );
  });
}

function axisLabels(view, xOf, step) {
  const y = PLOT.bottom + 16;
  if (view.kind === "number") {
    const every = Math.ceil((14 + 6.2 * largest(view.places.map((cut) => compact(cut).length))) / step);
    return view.places.map((cut, at) => at % every === 0 && h("text.tick", { x: xOf(at + 1), y, "text-anchor": "middle" }, compact(cut)));
  }
  // Chinese letters are about twice as wide.
  const room = (label) => Math.floor((step - 4) / (/[^\x00-\u024f]/.test(label) ? 12 : 6.4));
  return view.fine.map(
    ({ label }, at) => step > 30 && h("text.tick", { x: xOf(at + 0.5), y, "text-anchor": "middle" }, shortened(label, room(label))),
  );
}

function binChart(view) {
  const { width, height, left, right, top, bottom } = PLOT;
  const [edges, step] = [binEdges(view), (right - left) / view.fine.length];
  const ticks = rateTicks(largest([view.bad_rate, ...view.fine.map((each) => each.bad_rate)]));
  const xOf = (edge) => left + edge * step;
  const yOf = (rate) => bottom - ((bottom - top - ROOM_FOR_POINTS) * rate) / ticks.at(-1);
  const mostRows = largest(view.fine.map((each) => each.share));
  const spans = edges.slice(1).map((end, slot) => {
    const isMoving = state.drag?.view === view && [slot, slot - 1].includes(state.drag.cut);
    const rate = isMoving ? rateOf(view.fine.slice(edges[slot], end)) : view.slots[slot].bad_rate;
    return { from: xOf(edges[slot]), to: xOf(end), rate, points: isMoving ? null : view.slots[slot].points };
  });
  const fine = view.fine.map((each, at) => {
    const tall = (0.55 * (bottom - top) * each.share) / mostRows;
    return h(
      "g",
      h("title", `${each.label}: ${count(each.rows)} rows, ${percent(each.bad_rate)} bad`),
      h("rect.rows", { x: xOf(at + 0.12), width: 0.76 * step, y: bottom - tall, height: tall }),
      each.bad_rate != null && h("circle.fine", { cx: xOf(at + 0.5), cy: yOf(each.bad_rate), r: Math.min(3.2, 0.8 + step / 4) }),
    );
  });
  const coarse = spans.map(({ from, to, rate, points }) =>
    h(
      "g",
      rate != null && h("line.level", { x1: from + 1, x2: Math.max(to - 1, from + 1), y1: yOf(rate), y2: yOf(rate) }),
      points != null && to - from > 6 * signed(points).length && h("text.points", { x: (from + to) / 2, y: top + 14, "text-anchor": "middle" }, signed(points)),
    ),
  );
  const isNumber = view.kind === "number";
  return h(
    "svg.chart.bins",
    { viewBox: isNumber ? `0 0 ${width} ${height}` : `0 ${top - 10} ${width} ${height - top + 10}`, role: "group", "aria-label": "Chart of the bins" },
    h("g", spans.map(({ from, to }, slot) => h("rect.band", { class: slot % 2 && "odd", x: from, width: to - from, y: top, height: bottom - top }))),
    h("g", rateAxis(ticks, yOf, left, right)),
    h("line.average", { x1: left, x2: right, y1: yOf(view.bad_rate), y2: yOf(view.bad_rate) }),
    h("g", fine),
    h("g", coarse),
    h("g", axisLabels(view, xOf, step)),
    isNumber && h("g", splitters(view, edges, xOf, step)),
    isNumber && h("g", cutHandles(view, edges, xOf, step)),
  );
}
