// Looking over the change to params.yaml, saving it, and running the pipeline.

const PROGRESS_EVERY_MS = 300;
const STAGE_NAMES = {
  prepare: "Preparing the rows",
  bin: "Binning",
  woe_iv: "WOE and IV",
  rf_select: "Selecting by forest",
  merge_features: "Merging the selections",
  discover: "Searching for features",
  evaluate: "Comparing the models",
  report: "Writing the report",
};

const stageName = (stage) => STAGE_NAMES[stage] ?? stage.replace("train_models@", "Training ");
const reportLink = (label, props = {}) => h("a.button", { href: `report${TOKEN}`, target: "_blank", rel: "noopener", ...props }, label);

async function reviewChanges() {
  document.activeElement?.blur(); // A field that is being typed in counts too.
  await edits;
  if (!hasUnsavedEdits()) return tell("There is nothing to save.");
  const dialog = { draw: saveDialog };
  set({ dialog });
  inDialog(dialog, await ask("diff", { draft: state.draft, version: state.project.version }));
}

async function save(dialog, thenRun) {
  inDialog(dialog, { isSaving: true });
  const project = await ask("save", { draft: state.draft, version: state.project.version });
  if (project.error) return inDialog(dialog, { isSaving: false, error: project.error });
  set({ project, draft: project.saved });
  remember();
  if (thenRun) return startRun();
  closeDialog();
  tell("Saved to params.yaml. The models and the report follow once you run the pipeline.");
}

function discardEdits() {
  closeDialog();
  edit(state.project.saved);
  tell("Your edits are discarded. Undo brings them back.");
}

function saveDialog(dialog) {
  const error = dialog.error || (state.cardError && `These settings give no card, so they cannot be saved. ${plainly(state.cardError, state.draft.derive)}`);
  const disabled = !dialog.lines || Boolean(error) || dialog.isSaving;
  const lines = (dialog.lines ?? []).map((line) =>
    line.startsWith("@@")
      ? h("div.gap", `line ${line.match(/\+(\d+)/)[1]}`)
      : h("div", { class: { "+": "added", "-": "removed" }[line[0]] }, line),
  );
  return {
    title: "Changes to params.yaml",
    isFixed: dialog.isSaving,
    content: [error && h("p.fault", { role: "alert" }, plainly(error)), lines.length > 0 && h("div.diff", lines)],
    buttons: [
      button("Discard all edits", discardEdits, { class: "aside quiet", disabled: dialog.isSaving }),
      button("Cancel", closeDialog, { disabled: dialog.isSaving, autofocus: true }),
      button("Save", () => save(dialog, false), { disabled }),
      button("Save and run", () => save(dialog, true), { class: "primary", disabled }),
    ],
  };
}

async function followRun(first) {
  const dialog = { draw: runDialog, is_running: true, stages: [], total: 1 };
  set({ dialog });
  let progress = await ask(first);
  while (progress.is_running) {
    inDialog(dialog, progress);
    await new Promise((resume) => setTimeout(resume, PROGRESS_EVERY_MS));
    progress = await ask("progress");
  }
  await loadProject();
  inDialog(dialog, { ...progress, is_running: false, failure: progress.failure || progress.error });
}

const startRun = () => followRun("run");

function runDialog({ is_running: isRunning, stages, total, failure }) {
  const done = isRunning || failure ? Math.max(stages.length - 1, 0) : total;
  const now = stages.length ? `${stageName(stages.at(-1))}… (${stages.length} of ${total})` : "Starting…";
  return {
    title: isRunning ? "Running dvc repro" : failure ? "The run stopped" : "The run has finished",
    isFixed: isRunning,
    content: [
      h("progress", { max: total, value: done }),
      failure
        ? h("pre.fault", { role: "alert" }, failure)
        : h("p", { role: "status" }, isRunning ? now : "The models and the report now follow params.yaml. Commit them with git to share them."),
    ],
    buttons: isRunning ? h("span.small.aside", "The run goes on if you close this page.") : [
      button("Close", closeDialog),
      !failure && reportLink("Open the report", { class: "primary", after: (link) => document.activeElement === link.closest("dialog") && link.focus() }),
    ],
  };
}
