// The open feature's table: a row for each bin, then for each special value and for blanks.

const ALERT_NAMES = { tiny: "Tiny", against: "Against its risk" };

function typedEdge(view, at, text) {
  const [cut, low, high] = [typedNumber(text), view.cuts[at - 1], view.cuts[at + 1]];
  if (Number.isNaN(cut)) return tell(`“${text}” is no number. Write one such as 25000 or 0.35.`);
  if (cut <= (low ?? -Infinity)) return tell(`This edge must be above the one before it, ${count(low)}.`);
  if (cut >= (high ?? Infinity)) return tell(`This edge must be below the next one, ${count(high)}.`);
  moveCut(at, () => cut);
}

function rangeCell(view, at) {
  const [low, high] = [view.cuts[at - 1], view.cuts[at]];
  const widest = `over ${view.cuts.map(count).reduce((most, each) => (each.length > most.length ? each : most), "")}`;
  const start = h("span.from", { style: `min-width: ${0.9 * widest.length}ch` }, low == null ? "" : `over ${count(low)}`);
  if (high == null) return h("span.range", low == null ? "any number" : start);
  const edge = field(`Upper edge of bin ${at + 1}`, count(high), (text) => typedEdge(view, at, text), { class: "edge" });
  return h("span.range", start, "up to", edge);
}

/** The place within a bin that parts its rows most evenly. */
function middleCut(view, at) {
  const [start, end] = binEdges(view).slice(at, at + 2);
  const shares = view.fine.slice(start, end).map((each) => each.share);
  const half = shares.reduce((sum, each) => sum + each, 0) / 2;
  let below = 0;
  const gaps = shares.slice(0, -1).map((share) => Math.abs((below += share) - half));
  return gaps.length ? view.places[start + gaps.indexOf(Math.min(...gaps))] : undefined;
}

function binActions(view, at) {
  const cut = view.kind === "number" ? middleCut(view, at) : undefined;
  const split = { class: "quiet", disabled: cut === undefined, "aria-label": `Split bin ${at + 1}`, title: "Split this bin in the middle" };
  const merge = { class: "quiet", disabled: at === view.ordinary - 1, "aria-label": `Merge bin ${at + 1} with the next`, title: "Merge with the next bin" };
  return [view.kind === "number" && button("Split", () => addCut(cut), split), button("Merge ↓", () => mergeWithNext(at), merge)];
}

const extraName = (slot) => (slot.code === null ? "Missing" : `Special ${slot.code}`);

function joinCell(view, at) {
  const { extras } = shapeOf(view);
  const slot = view.slots[at];
  const chosen = extras[at - view.ordinary].joins === "riskiest" ? "riskiest" : slot.route === at ? "own" : slot.route;
  const targets = view.slots.flatMap((other, to) => {
    if (to < view.ordinary) return [[to, `joins bin ${to + 1}`]];
    return to !== at && other.code !== null && (other.route === to || to === slot.route) ? [[to, `joins ${shortened(extraName(other), 24)}`]] : [];
  });
  const options = [["own", "has its own bin"], ...(isToRiskiest(view, "riskiest") ? [["riskiest", "joins the riskiest bin"]] : []), ...targets];
  const name = slot.route === at ? slot.label.split(" or Missing")[0] : extraName(slot);
  return h("span.range", h("span.name", name), choice(`Where ${extraName(slot)} goes`, chosen, options, (to) => joinBin(at, to)));
}

function typedPoints(slot, text) {
  const points = typedNumber(text);
  if (text && !Number.isInteger(points)) return tell("Points are whole numbers. Leave the field empty to have them fitted.");
  setPoints(slot, text ? points : undefined);
  if (!text) return false; // So that the fitted points show again.
}

function pointsCell(view, at) {
  const slot = view.slots[at];
  if (!view.is_on_card) return NONE;
  if (slot.route != null && slot.route !== at) return h("span.joined", view.slots[slot.route].points == null ? "" : signed(view.slots[slot.route].points));
  const points = slot.by_hand?.points ?? slot.points;
  const props = {
    class: ["points", slot.by_hand ? "by-hand" : !view.is_fitted && "pending"],
    title: slot.by_hand ? "Set by hand. Empty it to have it fitted again." : "Type a number to set it by hand",
    placeholder: "…",
  };
  const label = `Points of ${at < view.ordinary ? `bin ${at + 1}` : extraName(slot)}`;
  return field(label, points == null ? "" : signed(points), (text) => typedPoints(at, text), props);
}

function slotRow(view, slot, at) {
  const isBin = at < view.ordinary;
  const isJoined = !isBin && slot.route !== at;
  const alerts = view.alerts.filter((each) => each.slot === at);
  const what = !isBin ? joinCell(view, at) : view.kind === "number" ? rangeCell(view, at) : categoryChips(view, at);
  return h(
    "tr",
    { class: [isJoined && "joined", at === view.ordinary && "first-extra", state.drag?.over === `${at}` && "target"], "data-drop": isBin && view.kind === "category" ? at : null },
    h("td.number", view.over_time && !isJoined && slot.rows > 0 && h("i.swatch", { style: `background: ${colourOf(at)}` }), isBin ? at + 1 : ""),
    h("td.text.what", what, alerts.map((each) => h("span.badge.amber", { title: each.text }, `▲ ${ALERT_NAMES[each.kind]}`))),
    h("td", count(slot.rows)),
    h("td.share", { style: `--share: ${100 * slot.share}%` }, percent(slot.share)),
    h("td", percent(slot.bad_rate)),
    h("td", isJoined ? "" : decimals(slot.woe, 3)),
    h("td", pointsCell(view, at)),
    h("td.actions", isBin && binActions(view, at)),
  );
}

/** So that a column of points or edges can be filled in from top to bottom. */
function columnKeys(event) {
  const kind = ["points", "edge"].find((each) => event.target.classList.contains(each));
  const way = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!kind || !way) return;
  const column = [...event.currentTarget.querySelectorAll(`input.${kind}`)];
  const next = column[column.indexOf(event.target) + way];
  next?.focus();
  next?.select();
  event.preventDefault();
}

function binTable(view) {
  const heads = ["Rows", "Share", "Bad rate", "WOE", "Points"].map((name) => h("th", name));
  return h(
    "table.bin-table",
    h("thead", h("tr", h("th", "#"), h("th.text", "Bin"), heads, h("th", h("span.unseen", "Actions")))),
    h("tbody", { onkeydown: columnKeys }, view.slots.map((slot, at) => slotRow(view, slot, at))),
  );
}
