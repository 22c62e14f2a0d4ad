// What the page knows, asking the server, and the history of edits.
// The draft holds every setting that can be edited, in the shape that params.yaml has it.

const TOKEN = `?token=${encodeURIComponent(new URLSearchParams(location.search).get("token"))}`;
const MOST_UNDOS = 200;
const NO_SERVER = "The editor has stopped. Run `woeflow edit` again: your unsaved edits are kept in this browser.";

const state = {
  project: null,
  failure: "", // Why the project cannot be opened.
  draft: null,
  past: [],
  future: [],
  card: null, // The last that could be fitted.
  cardError: "",
  isRefitting: false,
  open: null, // The name of the open feature.
  view: null, // Its bins.
  viewError: "",
  search: "",
  sort: "card",
  only: "all",
  cursor: 0, // The tile that the keyboard is on.
  wall: { top: 0, width: 0, height: 0 },
  drag: null,
  picked: new Set(), // Categories that are about to be moved.
  categorySearch: "",
  trialCutoff: null,
  dialog: null,
  notice: "",
};

const same = (one, other) => JSON.stringify(canonical(one)) === JSON.stringify(canonical(other));
const hasUnsavedEdits = () => state.draft != null && !same(state.draft, state.project.saved);

function canonical(value) {
  if (Array.isArray(value)) return value.map(canonical);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.keys(value).sort().map((key) => [key, canonical(value[key])]));
}

let isRenderDue = false;
function set(changes = {}) {
  Object.assign(state, changes);
  if (isRenderDue) return;
  isRenderDue = true;
  queueMicrotask(() => {
    isRenderDue = false;
    keepingFocus(() => patch(document.getElementById("app"), app()));
  });
}

let noticeTimer;
function tell(notice) {
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => set({ notice: "" }), 6000);
  set({ notice });
  return false;
}

async function ask(what, body = {}, signal = undefined) {
  try {
    const response = await fetch(`api/${what}${TOKEN}`, { method: "POST", body: JSON.stringify(body), signal });
    if (response.status === 403) return { error: "The editor was started anew. Open the address that it printed." };
    if (!response.ok) return { error: "woeflow failed at this step. Its terminal has the details." };
    return await response.json();
  } catch {
    return { error: NO_SERVER };
  }
}

/** Each question takes the place of the one before, whose answer is then null. So a late answer never counts. */
function latestOnly(what) {
  let current = new AbortController();
  return async (body) => {
    current.abort();
    const own = (current = new AbortController());
    const answer = body && (await ask(what, body, own.signal));
    return own.signal.aborted ? null : answer;
  };
}

const askFeature = latestOnly("feature");
const askCard = latestOnly("card");
let viewLoading = Promise.resolve();

function loadView() {
  viewLoading = askFeature(state.open == null ? null : { draft: state.draft, name: state.open }).then((view) => {
    if (view?.error) set({ viewError: view.error });
    else if (view && state.drag && !state.drag.isDropped) state.drag.hasMissedView = true; // Bins must not move under the pointer.
    else if (view) set({ view, viewError: "" });
  });
}

async function viewIsCurrent() {
  let awaited;
  while (awaited !== viewLoading) await (awaited = viewLoading);
}

let cardLoading = Promise.resolve();

function refit() {
  set({ isRefitting: true });
  loadView();
  cardLoading = askCard({ draft: state.draft }).then((card) => {
    if (!card) return;
    set(card.error ? { cardError: card.error, isRefitting: false } : { card, cardError: "", isRefitting: false });
    if (!card.error) loadView();
  });
}

function openFeature(name) {
  if (editsWaiting && isFeature(state.open, state.draft)) return void edits.then(() => openFeature(name));
  set({ open: name, viewError: "", picked: new Set(), categorySearch: "", ...(name == null && { view: null }) });
  history.replaceState(null, "", location.search + (name == null ? "" : `#${encodeURIComponent(name)}`));
  loadView();
}

const isFeature = (name, draft) =>
  draft.derive.some((each) => each.name === name) || state.card.features.some((each) => each.name === name && !each.formula);

function useDraft(draft) {
  set({ draft, trialCutoff: null });
  if (state.open != null && !isFeature(state.open, draft)) openFeature(null);
  remember();
  refit();
}

function edit(draft) {
  if (same(draft, state.draft)) return set({ trialCutoff: null });
  state.past = [...state.past.slice(1 - MOST_UNDOS), { draft: state.draft, open: state.open }];
  state.future = [];
  useDraft(draft);
}

/** Undoing shows the feature that the edit was made on. */
function travel(from, to) {
  const step = from.pop();
  if (!step) return;
  to.push({ draft: state.draft, open: step.open });
  useDraft(step.draft);
  if (step.open != null && step.open !== state.open && isFeature(step.open, step.draft)) openFeature(step.open);
}

const undo = () => travel(state.past, state.future);
const redo = () => travel(state.future, state.past);
