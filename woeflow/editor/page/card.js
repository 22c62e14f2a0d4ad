// The card as a whole, always in sight: its Gini, its cutoff, and its warnings.

function giniFigures() {
  const { card, cardError, isRefitting, project } = state;
  const gain = card.gini - project.saved_card.gini;
  const hasManualBins = card.features.some((tile) => tile.points && isManual(overrideOf(tile.name)));
  const change = Math.abs(gain) >= 0.0005 && h("span", { class: gain > 0 ? "green" : "red" }, signed(gain, 3));
  return h(
    "div",
    h("h3", "Validation Gini", h("span.status", { role: "status" }, isRefitting && "Refitting…")),
    h(
      "dl.pair",
      h("div", h("dt", "This card"), h("dd", { id: "gini", class: isRefitting && "pending" }, cardError ? NONE : [decimals(card.gini, 3), change])),
      h("div", h("dt", "Saved card"), h("dd", { id: "saved-gini" }, decimals(project.saved_card.gini, 3))),
    ),
    h("p.small", hasManualBins ? "Bins set by hand have seen all the folds, so this can be optimistic." : "From held-out folds of the training rows. No test row is used."),
  );
}

/** The approval rate and bad rate at a cutoff. The strategy's cutoffs run from the highest down. */
function outcomeAt({ cutoffs, approved, bad_rates: badRates }, cutoff) {
  const at = cutoffs.findLastIndex((each) => each >= cutoff);
  return { approved: approved[at] ?? 0, badRate: badRates[at] };
}

function strategyChart(strategy, cutoff, low, high) {
  const [width, height] = [240, 64];
  const xOf = (score) => (width * (Math.min(Math.max(score, low), high) - low)) / Math.max(high - low, 1);
  // Among the very few who are approved at the top, the bad rate is mostly noise.
  const badRates = strategy.bad_rates.map((rate, at) => (strategy.approved[at] < 0.02 ? null : rate));
  const xs = strategy.cutoffs.map(xOf);
  const line = (values, top) => linePath(xs, values.map((value) => (value == null ? null : height - 2 - ((height - 4) * value) / top)));
  return h(
    "svg.strategy",
    { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true },
    h("rect.band.odd", { x: xOf(cutoff), width: width - xOf(cutoff), y: 0, height }),
    h("path.approved", { d: line(strategy.approved, 1) }),
    h("path.rate-line", { d: line(badRates, largest(badRates) || 1) }),
    h("line.at", { x1: xOf(cutoff), x2: xOf(cutoff), y1: 0, y2: height }),
  );
}

const setCutoff = (cutoff) => edit({ ...state.draft, cutoff });

function typedCutoff(text) {
  const number = typedNumber(text.replace(/%$/, ""));
  if (text.endsWith("%") && number > 0 && number < 100) setCutoff({ approve: Number((number / 100).toFixed(6)) });
  else if (!text.endsWith("%") && Number.isInteger(number)) return setCutoff({ score: number });
  else tell("Write a whole score such as 540, or an approval rate such as 70%.");
  return false;
}

function cutoffRule({ cutoff }) {
  if (cutoff === "ks") return "At the best KS.";
  if (typeof cutoff === "number") return `At a PD of ${percent(cutoff)}.`;
  return cutoff.approve ? `To approve ${percent(cutoff.approve)}.` : "A fixed score.";
}

function cutoffPanel() {
  const { card, draft } = state;
  const { strategy } = card;
  const cutoff = state.trialCutoff ?? draft.cutoff.score ?? card.cutoff;
  const [low, high] = [strategy.cutoffs.at(-1) ?? cutoff, strategy.cutoffs[0] ?? cutoff];
  const { approved, badRate } = outcomeAt(strategy, cutoff);
  const slider = {
    type: "range",
    "aria-label": "Move the cutoff",
    min: low,
    max: high,
    value: cutoff,
    oninput: (event) => set({ trialCutoff: event.target.valueAsNumber }),
    onchange: (event) => setCutoff({ score: event.target.valueAsNumber }),
  };
  return h(
    "div",
    h("h3", "Cutoff", field("Cutoff", cutoff, typedCutoff, { class: "cutoff", title: "A score, or an approval rate such as 70%" })),
    strategyChart(strategy, cutoff, low, high),
    h("input", slider),
    h("p.small.scale", h("span", low), h("span", "score"), h("span", high)),
    h(
      "dl.pair",
      { class: (state.isRefitting || state.cardError) && "pending" },
      h("div", h("dt", h("i.key-approved"), "Approval rate"), h("dd", { id: "approval-rate" }, percent(approved))),
      h("div", h("dt", h("i.key-level"), "Bad rate"), h("dd", { id: "bad-rate" }, percent(badRate))),
    ),
    h(
      "p.small",
      `${cutoffRule(draft)} On the training rows${card.has_policy ? ", after the policy" : ""}; ${percent(strategy.bad_rate_of_all)} of all are bad. `,
      draft.cutoff !== "ks" && button("Use the best KS", () => setCutoff("ks"), { class: "link" }),
    ),
  );
}

function featuresPanel() {
  const onCard = state.card.features.filter((tile) => tile.points);
  const isListed = state.draft.features.length > 0;
  return h(
    "div",
    h("h3", `${onCard.length} feature${onCard.length === 1 ? "" : "s"}`, h("span.status", `${count(state.card.base)} base points`)),
    h(
      "p.small",
      isListed ? "Chosen by you. " : "Chosen by the fit, until you put one on or take one off.",
      isListed && button("Let the fit choose", () => edit({ ...state.draft, features: [] }), { class: "link" }),
    ),
  );
}

function warningsPanel() {
  const alerts = state.card.features.flatMap((tile) => (tile.alerts ?? []).map((alert) => ({ ...alert, name: tile.name })));
  const items = alerts.map(({ name, kind, text }) =>
    h("li", h("button", { type: "button", onclick: () => openFeature(name) }, h("b", name), h("span.amber", `▲ ${ALERT_NAMES[kind]}`), h("span.small", text))),
  );
  return h(
    "div.warnings",
    h("h3", "Warnings", h("span.status", alerts.length || "")),
    alerts.length ? h("ul", items) : h("p.small.green", "● No bin is tiny, or runs against its risk."),
  );
}

function cardPane() {
  return h("aside.card", { "aria-label": "The card" }, giniFigures(), cutoffPanel(), featuresPanel(), warningsPanel());
}
