// The page as a whole, its keys, and starting it.

function topBar() {
  const { project, past, future } = state;
  const isUnsaved = hasUnsavedEdits();
  const status = isUnsaved ? "Unsaved edits" : project.is_run ? "Saved and run" : "Saved, but not yet run";
  return h(
    "header",
    h("h1", project.card_name),
    h("p", [project.title, project.file, `${count(project.rows)} training rows`].join("  ·  ")),
    h("span.saved", { class: isUnsaved && "amber" }, status),
    button("Undo", undo, { disabled: !past.length, title: "Ctrl+Z" }),
    button("Redo", redo, { disabled: !future.length, title: "Ctrl+Shift+Z" }),
    project.is_run ? reportLink("Report") : button("Run", startRun, { title: "Run dvc repro on the saved params.yaml" }),
    button("Review and save", reviewChanges, { class: "primary", disabled: !isUnsaved, title: "Ctrl+S" }),
  );
}

function errorBar() {
  return h(
    "div.error-bar",
    { role: "alert" },
    h("p", h("b", "No card. "), plainly(state.cardError, state.draft.derive)),
    state.past.length > 0 && button("Undo the last edit", undo),
  );
}

function editor() {
  const failure = state.failure && [h("p", plainly(state.failure)), state.failure.includes("dvc repro") && button("Run dvc repro", startRun)];
  if (!state.project) return h("div.empty.opening", failure || "Opening…");
  return h(
    "div.editor",
    topBar(),
    failure ? h("div.error-bar", failure) : state.cardError && errorBar(),
    h("main", { class: state.open != null && "has-open" }, wallPane(), state.open != null && featurePane(), cardPane()),
  );
}

function app() {
  const { dialog, drag, notice } = state;
  return h(
    "div",
    editor(),
    dialog && dialogFrame(),
    drag?.label && h("div.chip.ghost", { style: `left: ${drag.x + 10}px; top: ${drag.y + 10}px` }, h("span.name", drag.label)),
    h("div.notice", { role: "status", hidden: !notice }, notice),
  ).children;
}

function pageKeys(event) {
  if (state.dialog || !state.project || state.drag) return;
  const { target } = event;
  const isField = target.matches("textarea, input[type=text], input[type=search]");
  // Text that has been typed but not entered has the field's own undo.
  const isTyping = isField && (target.type === "search" || target.isBeingTyped);
  const key = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + event.key.toLowerCase();
  if (key === "Ctrl+s") reviewChanges();
  else if (key === "Ctrl+z" && !isTyping) (event.shiftKey ? redo : undo)();
  else if (key === "Ctrl+y" && !isTyping) redo();
  else if (key === "/" && !isField) document.getElementById("search").select();
  else if (key === "escape" && state.picked.size) set({ picked: new Set() });
  else if (key === "escape" && !(isTyping && target.value)) {
    openFeature(null);
    queueMicrotask(() => document.querySelector(".tiles").focus());
  } else return;
  event.preventDefault();
}

async function loadProject() {
  const project = await ask("project");
  if (project.error) return set({ failure: project.error });
  if (project.is_running) return followRun("progress");
  set({ project, failure: "", card: project.saved_card });
  set(recalledWork(project.saved));
  document.title = `${project.card_name} · ${project.title} · woeflow`;
  state.open ??= location.hash ? decodeURIComponent(location.hash.slice(1)) : null;
  useDraft(state.draft);
}

addEventListener("keydown", pageKeys);
addEventListener("resize", () => set());
addEventListener("beforeunload", (event) => hasUnsavedEdits() && event.preventDefault());
set();
loadProject();
