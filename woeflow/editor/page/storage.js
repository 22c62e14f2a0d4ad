// Keeping unsaved work in the browser, so that it survives a reload.
// Each tab has its own copy. A new tab, or one that the restarted editor opens, starts from the last work of any.

const storageKey = () => `woeflow ${state.project.folder} ${state.project.card_name}`;
const STEPS_STORED = 30;

function remember() {
  const { draft, past, future, project } = state;
  const work = { saved: project.saved, draft, past: past.slice(-STEPS_STORED), future: future.slice(-STEPS_STORED) };
  try {
    for (const storage of [sessionStorage, localStorage]) storage.setItem(storageKey(), JSON.stringify(work));
  } catch {
    tell("This browser will not store your edits, so a reload would lose them. Save first.");
  }
}

/** The entries as they are `now`, but for the features whose entries the analyst has changed since `then`. */
function rebasedEntries(then, edited, now, nameOf) {
  const own = (entries, name) => entries.filter((each) => nameOf(each) === name);
  const isEdited = (each) => !same(own(then, nameOf(each)), own(edited, nameOf(each)));
  const names = new Set([...now, ...edited.filter(isEdited)].map(nameOf));
  return [...names].flatMap((name) => own(same(own(then, name), own(edited, name)) ? now : edited, name));
}

/** The stored edits on top of params.yaml as it is now, which someone may have changed meanwhile. */
function recalledWork(saved) {
  const work = JSON.parse(sessionStorage.getItem(storageKey()) ?? localStorage.getItem(storageKey()));
  if (work && same(work.saved, saved)) return { draft: work.draft, past: work.past, future: work.future };
  if (!work || same(work.saved, work.draft)) return { draft: saved, past: [], future: [] };
  const draft = {};
  for (const key of Object.keys(saved)) {
    const [then, edited] = [work.saved[key], work.draft[key]];
    const isByFeature = ["derive", "overrides", "points"].includes(key);
    if (same(then, edited)) draft[key] = saved[key];
    else draft[key] = isByFeature ? rebasedEntries(then, edited, saved[key], (each) => each.feature ?? each.name) : edited;
  }
  tell("params.yaml has changed. Your unsaved edits have been applied to it as it is now.");
  return { draft, past: [{ draft: saved, open: null }], future: [] };
}
