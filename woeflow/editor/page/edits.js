// From what the analyst does to a new draft. Nothing here changes a draft in place.

const BY_HAND = ["cuts", "groups", "missing_with", "specials_with"];

const overrideOf = (name, draft = state.draft) => draft.overrides.find((each) => each.feature === name) ?? {};
const isManual = (override) => override.cuts != null || override.groups != null;
const hasPoints = (name) => state.draft.points.some((each) => each.feature === name);
const isSteered = (name) => hasPoints(name) || [...BY_HAND, "trend"].some((key) => overrideOf(name)[key] != null);
const without = (keys) => Object.fromEntries(keys.map((key) => [key, undefined]));

/** A feature's new entries take the place of its old ones, so that params.yaml changes as little as it can. */
function withEntries(entries, name, own) {
  const left = [...own];
  const kept = entries.flatMap((each) => (each.feature === name ? left.splice(0, 1) : [each]));
  return [...kept, ...left];
}

/** A change to undefined takes the key out. */
function withOverride(draft, name, changes) {
  const merged = Object.entries({ ...overrideOf(name, draft), feature: name, ...changes });
  const own = Object.fromEntries(merged.filter(([, value]) => value !== undefined));
  return { ...draft, overrides: withEntries(draft.overrides, name, Object.keys(own).length > 1 ? [own] : []) };
}

const withPoints = (draft, name, own) => ({ ...draft, points: withEntries(draft.points, name, own) });

/** The open feature as bins that an edit may change, and the blanks and codes, each of which may join one. */
function shapeOf(view) {
  const override = overrideOf(view.name);
  const slots = view.slots.map((slot, at) => ({
    cut: view.cuts?.[at] ?? Infinity,
    members: view.kind === "category" ? view.fine.filter((each) => each.slot === at) : [],
    code: slot.code,
    points: slot.by_hand?.points,
    pointsAt: slot.by_hand?.value,
  }));
  slots.slice(view.ordinary).forEach((extra, at) => {
    const { route } = view.slots[view.ordinary + at];
    const merge = override.specials_with?.find((each) => sameValue(each.code, extra.code));
    extra.joinedAt = extra.code === null ? override.missing_with : merge?.value;
    extra.joins = isToRiskiest(view, extra.joinedAt) ? "riskiest" : slots[route] === extra ? null : slots[route];
  });
  return { view, bins: slots.slice(0, view.ordinary), extras: slots.slice(view.ordinary), isFixed: isManual(override) };
}

const sameValue = (one, other) => `${one}`.toLowerCase() === `${other}`.toLowerCase();
const isToRiskiest = (view, value) => sameValue(value, "riskiest") && !view.fine.some((each) => sameValue(each.label, value));

/** params.yaml names a bin by a value in it: the `usual` one if that is still there. Undefined if none can be named. */
function valueIn({ view, bins, extras }, bin, usual) {
  if (extras.includes(bin)) return bin.code;
  if (view.kind === "category") {
    const names = bin.members.filter((each) => !each.is_pool && each.rows).map((each) => each.label);
    return names.some((name) => sameValue(name, usual)) ? usual : names[0];
  }
  const low = bins[bins.indexOf(bin) - 1]?.cut ?? -Infinity;
  const inside = [usual, bin.cut, ...view.places, low + 1, (low + bin.cut) / 2, bin.cut - 1, Math.abs(low) * 2, 0];
  const isOrdinary = (value) => Number.isFinite(value) && !extras.some((each) => each.code === value);
  return inside.find((value) => isOrdinary(value) && low < value && value <= bin.cut);
}

/** The categories that no group lists form one more bin. So the bin with the unnamed ones is the one not written. */
function fixedBins({ view, bins }) {
  if (view.kind === "number") return { cuts: bins.slice(0, -1).map((bin) => bin.cut) };
  const listed = bins.filter((bin) => bin.members.length && !bin.members.some((each) => each.is_pool));
  return { groups: listed.map((bin) => bin.members.map((each) => each.label)) };
}

function withShape(draft, shape) {
  const { name } = shape.view;
  const joined = shape.extras
    .filter((extra) => extra.joins)
    .map(({ code, joins, joinedAt }) => ({ code, value: joins === "riskiest" ? joins : valueIn(shape, joins, joinedAt) }));
  const points = [...shape.bins, ...shape.extras]
    .filter((bin) => bin.points != null && !bin.joins)
    .map((bin) => ({ feature: name, value: valueIn(shape, bin, bin.pointsAt), points: bin.points }));
  if ([...joined, ...points].some((each) => each.value === undefined)) {
    return tell("A bin of unnamed categories alone can have no points by hand, and nothing can join it.");
  }
  const fixed = shape.isFixed ? fixedBins(shape) : {};
  if (fixed.groups?.length === 0) return tell("A feature needs two bins. To do without it, take it off the card.");
  const codes = joined.filter((each) => each.code !== null);
  const merges = {
    missing_with: joined.find((each) => each.code === null)?.value,
    specials_with: codes.length ? codes : undefined,
  };
  return withPoints(withOverride(draft, name, { ...fixed, ...merges }), name, points);
}

let edits = Promise.resolve();
let editsWaiting = 0;

const outlineOf = (view) => view.cuts ?? view.fine.map((each) => each.slot);

/** Whether the bins on screen are there to be edited. Where the fit has yet to choose them, that takes the refit. */
async function binsStand() {
  await viewIsCurrent();
  if (!state.view?.is_provisional) return state.view != null;
  const seen = outlineOf(state.view);
  while (state.isRefitting) await cardLoading;
  await viewIsCurrent();
  return !state.view ? false : same(seen, outlineOf(state.view)) || tell("The refit has just changed these bins. Please make that edit again.");
}

/** Edits wait their turn, so that each acts on the bins that the one before has made. */
function editShape(change) {
  const name = state.open;
  editsWaiting += 1;
  edits = edits.then(async () => {
    const isReady = (await binsStand()) && state.view.name === name;
    editsWaiting -= 1;
    const shape = isReady && shapeOf(state.view);
    const draft = shape && change(shape) !== false && withShape(state.draft, shape);
    if (draft) edit(draft);
  });
  return edits;
}

/** Any edit of the bins fixes all of them as they are on screen. */
function editBins(change) {
  return editShape((shape) => {
    shape.isFixed = true;
    return change(shape);
  });
}

function moveCut(at, placeOf) {
  return editBins(({ bins, view }) => {
    const cut = at < bins.length - 1 ? placeOf(bins[at].cut, view) : undefined;
    if (cut === undefined || cut === bins[at].cut) return false;
    if (!(cut > (bins[at - 1]?.cut ?? -Infinity) && cut < bins[at + 1].cut)) return false;
    bins[at].cut = cut;
  });
}

function addCut(cut) {
  return editBins(({ bins }) => {
    const at = bins.findIndex((bin) => cut <= bin.cut);
    if (bins[at].cut === cut) return false;
    bins.splice(at, 0, { ...bins[at], cut });
  });
}

/** What had joined `gone` joins `heir`. */
function dropBin({ bins, extras }, gone, heir) {
  for (const extra of extras) if (extra.joins === gone) extra.joins = heir;
  bins.splice(bins.indexOf(gone), 1);
}

function mergeWithNext(at) {
  return editBins((shape) => {
    const [bin, next] = shape.bins.slice(at, at + 2);
    if (!next) return false;
    Object.assign(bin, { cut: next.cut, members: [...bin.members, ...next.members] });
    if (bin.points !== next.points) {
      bin.points = undefined;
      tell("The merged bin's points are fitted again, in place of those set by hand.");
    }
    dropBin(shape, next, bin);
  });
}

const keyOf = (category) => (category.is_pool ? "" : category.label);

/** To the bin at `to`, or to a new one. */
function moveCategories(keys, to) {
  const isMoved = (each) => keys.includes(keyOf(each));
  set({ picked: new Set() });
  return editBins((shape) => {
    const target = shape.bins[to] ?? { members: [] };
    const others = shape.bins.filter((bin) => bin !== target);
    const moved = others.flatMap((bin) => bin.members.filter(isMoved));
    if (!moved.length) return false;
    if (!shape.bins.includes(target)) shape.bins.push(target);
    target.members = [...target.members, ...moved];
    for (const bin of others) {
      bin.members = bin.members.filter((each) => !isMoved(each));
      if (!bin.members.length) dropBin(shape, bin, target);
    }
  });
}

/** `to` is a slot, "riskiest" or "own". */
function joinBin(slot, to) {
  return editShape((shape) => {
    const slots = [...shape.bins, ...shape.extras];
    slots[slot].joins = to === "riskiest" ? to : (slots[to] ?? null);
    shape.isFixed ||= shape.bins.includes(slots[to]);
  });
}

/** Points for a bin fix the bins, or the next refit could hand them to other borrowers. */
function setPoints(slot, points) {
  return editShape((shape) => {
    shape.isFixed ||= points !== undefined && slot < shape.bins.length && shape.bins.length > 1;
    [...shape.bins, ...shape.extras][slot].points = points;
  });
}

/** Points by hand are for bins that the new trend would not keep, and so go with them. */
function setTrend(name, trend) {
  const wasManual = isManual(overrideOf(name));
  const draft = wasManual ? withPoints(state.draft, name, []) : state.draft;
  if (wasManual) tell("The fit now chooses its cuts and points, under this trend. Undo brings yours back.");
  edit(withOverride(draft, name, { cuts: undefined, trend: trend || undefined }));
}

const setNote = (name, note) => edit(withOverride(state.draft, name, { note: note || undefined }));
const asAutomatic = (draft, name) => withPoints(withOverride(draft, name, without([...BY_HAND, "trend"])), name, []);
const backToAutomatic = (name) => edit(asAutomatic(state.draft, name));

function featuresOnCard(draft = state.draft) {
  if (draft.features.length) return draft.features;
  return state.card.features.filter((each) => each.points && isFeature(each.name, draft)).map((each) => each.name);
}

/** From the first such edit on, the card takes exactly the features that are listed. */
function withOnCard(draft, name, isOn) {
  const others = featuresOnCard(draft).filter((each) => each !== name);
  return isOn ? { ...draft, features: [...others, name] } : { ...withPoints(draft, name, []), features: others };
}

function putOnCard(name, isOn) {
  const draft = withOnCard(state.draft, name, isOn);
  if (!draft.features.length) return tell("A card needs at least one feature.");
  if (!isOn && hasPoints(name)) tell("Its points by hand go with it. Undo brings them back.");
  edit(draft);
}

/** In place of the formula of the same name, if there is one. */
function withFormula(draft, name, formula) {
  const isNew = !draft.derive.some((each) => each.name === name);
  const derive = draft.derive.map((each) => (each.name === name ? { name, formula } : each));
  return { ...draft, derive: isNew ? [...derive, { name, formula }] : derive };
}

function removeFormula(name) {
  const { derive, overrides, features } = state.draft;
  edit({
    ...withPoints(state.draft, name, []),
    derive: derive.filter((each) => each.name !== name),
    overrides: withEntries(overrides, name, []),
    features: features.filter((each) => each !== name),
  });
}
