// The open feature.

const TRENDS = [
  ["", "Automatic"],
  ["monotone", "Rising or falling"],
  ["ascending", "Risk rises"],
  ["descending", "Risk falls"],
  ["peak", "One peak"],
  ["valley", "One valley"],
  ["auto", "At most one turn"],
  ["none", "Any shape"],
];

function typedCut(text) {
  const cut = typedNumber(text);
  if (!Number.isNaN(cut)) addCut(cut);
  else if (text) tell(`“${text}” is no number. Write one such as 25000 or 0.35.`);
  return false; // The field is emptied for the next.
}

function featureHead(view) {
  const isOn = featuresOnCard().includes(view.name);
  const toggle = { type: "checkbox", role: "switch", checked: isOn, disabled: view.barred && !isOn, onchange: () => putOnCard(view.name, !isOn) };
  return h(
    "div.feature-head",
    h(
      "div.named",
      h("h2", { title: view.name }, view.name),
      h(
        "p.facts",
        h("span", `IV ${decimals(view.iv, 3)}`),
        h("span", { title: PSI_MEANING, class: psiLight(view.psi) }, `PSI ${decimals(view.psi, 3)}`),
        h("span", isManual(overrideOf(view.name)) ? "Bins set by hand" : view.is_on_card ? "Automatic bins" : "Screening bins"),
      ),
    ),
    h("label.switch", h("input", toggle), "On the card"),
  );
}

function formulaLine(view) {
  return h(
    "p.formula",
    h("code", view.formula),
    button("Change", () => openFormula(view.name, view.formula), { class: "quiet" }),
    button("Remove", () => removeFormula(view.name), { class: "quiet" }),
  );
}

function featureTools(view) {
  const override = overrideOf(view.name);
  const isNumber = view.kind === "number";
  const trends = isManual(override) ? [["by hand", "As the cuts give"], ...TRENDS] : TRENDS;
  const trend = isManual(override) ? "by hand" : (override.trend ?? "");
  return h(
    "div.tools",
    isNumber && h("label", "Trend", choice("Trend", trend, trends, (chosen) => setTrend(view.name, chosen))),
    isNumber && field("Add a cut at", "", typedCut, { placeholder: "Add a cut at…", class: "new-cut" }),
    field("Note", override.note ?? "", (text) => setNote(view.name, text), { placeholder: "A note for the report", class: "note" }),
    button("Back to automatic", () => backToAutomatic(view.name), { disabled: !isSteered(view.name) }),
  );
}

function legend(view) {
  return h(
    "p.legend",
    h("span", h("i.key-rows"), "Rows"),
    h("span", h("i.key-fine"), view.kind === "number" ? "Fine bins' bad rate" : "Categories' bad rate"),
    h("span", h("i.key-level"), "Bin's bad rate"),
    h("span", h("i.key-average"), "All rows"),
    view.kind === "number" && h("span.hint", "Drag a cut, or click between two bars to split"),
  );
}

function featurePane() {
  const { view, viewError } = state;
  if (view?.name !== state.open && (viewError || !view)) {
    return h("section.feature", h("p.empty", viewError || "Opening…"));
  }
  const hasBins = view.fine.length > 0;
  return h(
    "section.feature",
    { key: view.name, "aria-label": "Feature", "aria-busy": !view.is_fitted && state.isRefitting, inert: view.name !== state.open },
    featureHead(view),
    view.formula && formulaLine(view),
    !featuresOnCard().includes(view.name) && view.why_off && h("p.remark", view.why_off),
    h("div", [viewError !== state.cardError && viewError, ...view.remarks].map((text) => text && h("p.remark.amber", `▲ ${text}`))),
    featureTools(view),
    hasBins && binChart(view),
    hasBins && legend(view),
    hasBins && view.kind === "category" && categoryTools(view),
    view.slots.length ? binTable(view) : h("p.empty", "Its bins are too many, or too small, to show. Give it another method in params.yaml."),
    view.over_time && h("div", h("h3", "Bad rate over time", overTimeLegend(view)), overTimeChart(view)),
  );
}
