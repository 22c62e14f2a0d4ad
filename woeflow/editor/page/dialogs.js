// What dialogs share, and the one for formulas.

const PAUSE_IN_TYPING_MS = 250;

const closeDialog = () => document.querySelector("dialog")?.close();

/** `state.dialog.draw` gives the title, the content and the buttons. */
function dialogFrame() {
  const { dialog } = state;
  const { title, content, buttons, isFixed } = dialog.draw(dialog);
  const props = {
    key: dialog.draw,
    "aria-label": title,
    closedby: isFixed ? "none" : "closerequest",
    oncancel: (event) => isFixed && event.preventDefault(),
    onclose: () => state.dialog === dialog && set({ dialog: null }),
    after: (element) => {
      if (element.isShown) return;
      element.isShown = true;
      element.showModal();
    },
  };
  return h("dialog", props, h("h2", title), h("div.content", content), h("div.buttons", buttons));
}

function inDialog(dialog, changes) {
  Object.assign(dialog, changes);
  set();
}

const askPreview = latestOnly("feature");
const tidyName = (name) => name.trim().replaceAll(/\s+/g, " ");

async function previewFormula(dialog) {
  const name = tidyName(dialog.name) || "new formula";
  const isTaken = !dialog.isChange && state.draft.derive.some((each) => each.name === name);
  const question = dialog.formula.trim() && !isTaken && { draft: asAutomatic(withFormula(state.draft, name, dialog.formula.trim()), name), name };
  const asked = [dialog.name, dialog.formula];
  const preview = await askPreview(question);
  if (preview === null || !same(asked, [dialog.name, dialog.formula])) return;
  inDialog(dialog, { preview: isTaken ? { error: `A formula is already named '${name}'. Choose another name.` } : preview, isTyping: false });
}

function typeInFormula(dialog, changes) {
  clearTimeout(dialog.timer);
  inDialog(dialog, { ...changes, isTyping: true, timer: setTimeout(() => previewFormula(dialog), PAUSE_IN_TYPING_MS) });
}

function openFormula(name = "", formula = "") {
  set({ dialog: { draw: formulaDialog, name, formula, isChange: name !== "", isForCard: true, preview: null } });
  previewFormula(state.dialog);
}

/** Bins set by hand stay with a changed formula, unless it now gives another `kind` of value. */
function addFormula(name, formula, isForCard, kind) {
  const isOtherKind = state.card.features.some((tile) => tile.name === name && tile.kind !== kind);
  const draft = withFormula(isOtherKind ? asAutomatic(state.draft, name) : state.draft, name, formula);
  closeDialog();
  edit(isForCard ? withOnCard(draft, name, true) : draft);
  set({ search: "", only: "all" });
  openFeature(name);
}

function formulaPreview({ preview, isTyping }) {
  if (!preview) return h("p.empty", "Its bins show here as you type.");
  if (preview.error) return h("pre.fault", { role: "alert" }, plainly(preview.error));
  if (!preview.slots.length) return h("p.empty", "Its bins would be too small to show.");
  const rows = preview.slots.filter((slot) => slot.rows).map((slot) =>
    h("tr", h("td.text", slot.label), h("td", percent(slot.share)), h("td", percent(slot.bad_rate))),
  );
  return h(
    "div.preview",
    { class: isTyping && "pending" },
    h("div", smallChart(preview, 250, 120), h("p.small", `IV ${decimals(preview.iv, 3)} · PSI ${decimals(preview.psi, 3)}`)),
    h("table", h("thead", h("tr", h("th.text", "Bin"), h("th", "Share"), h("th", "Bad rate"))), h("tbody", rows)),
  );
}

const notAccepted = () =>
  state.project.discovered.filter((found) => !state.draft.derive.some((each) => each.name === found.name || each.formula === found.formula));

function discoveredList(dialog) {
  const rows = notAccepted().map(({ name, formula, gain }) =>
    h(
      "tr",
      h("td.text", h("code", formula)),
      h("td", { title: "What it added to the Gini in the search" }, signed(2 * gain, 3)),
      h(
        "td.actions",
        button("Try", () => typeInFormula(dialog, { name, formula }), { class: "quiet", "aria-label": `Try ${name}` }),
        button("Accept", () => addFormula(name, formula, dialog.isForCard), { class: "quiet", "aria-label": `Accept ${name}` }),
      ),
    ),
  );
  const head = h("thead", h("tr", h("th.text", "Discovered by the search"), h("th", "Gini gain"), h("th")));
  return rows.length > 0 && h("table.discovered", head, h("tbody", rows));
}

/** Puts the column's name, in quotes if it needs them, where the caret is. */
function columnChoice(dialog) {
  const derived = state.draft.derive.map((each) => each.name).filter((name) => name !== dialog.name);
  const insert = (name) => {
    const area = document.querySelector("dialog textarea");
    const written = state.project.columns[name] ?? `"${name.replaceAll('"', '""')}"`;
    area.setRangeText(written, area.selectionStart, area.selectionEnd, "end");
    area.focus();
    typeInFormula(dialog, { formula: area.value });
  };
  const names = [...Object.keys(state.project.columns), ...derived];
  return choice("Insert a column", "", [["", "Insert a column…"], ...names.map((name) => [name, shortened(name, 60)])], insert);
}

function formulaDialog(dialog) {
  const { name, formula, isChange, isForCard, preview } = dialog;
  const isReady = tidyName(name) && preview && !preview.error && !dialog.isTyping;
  const add = () => isReady && addFormula(tidyName(name), formula.trim(), isForCard && !isChange && !preview.leak, preview.kind);
  const typing = (key) => ({
    value: dialog[key],
    spellcheck: "false",
    oninput: (event) => typeInFormula(dialog, { [key]: event.target.value }),
    onkeydown: (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      add();
    },
  });
  const forCard = { type: "checkbox", checked: isForCard && !preview?.leak, disabled: Boolean(preview?.leak), onchange: () => inDialog(dialog, { isForCard: !isForCard }) };
  return {
    title: isChange ? "Change the formula" : "New formula",
    content: [
      h("label.stacked", "Name", h("input", { type: "text", disabled: isChange, placeholder: "loan_to_income", ...typing("name") })),
      h("label.stacked", "Formula", h("textarea", { rows: 2, placeholder: "loan_amount / income", ...typing("formula") })),
      h("div.formula-help", columnChoice(dialog), h("span.small", "+ − * / < = >, AND, OR, IN, CASE WHEN, COALESCE, LEAST, GREATEST, ABS, LN, months_between")),
      preview?.leak && h("p.remark.amber", `▲ No card may take it. It is a ${preview.leak}.`),
      h("div.preview-room", formulaPreview(dialog)),
      !isChange && discoveredList(dialog),
    ],
    buttons: [
      !isChange && h("label.aside", h("input", forCard), "Put it on the card"),
      button("Cancel", closeDialog),
      button(isChange ? "Change" : "Add", add, { class: "primary", disabled: !isReady }),
    ],
  };
}
