// Categories as chips, which move between groups by a drag, or by picking them and naming a group.

const DRAG_FROM_PIXELS = 5;
const SCROLL_EDGE_PIXELS = 48;

const isFound = (category) => category.label.toLowerCase().includes(state.categorySearch.toLowerCase());

function togglePicked(key) {
  const picked = new Set(state.picked);
  if (!picked.delete(key)) picked.add(key);
  set({ picked });
}

/** A drag takes the other picked categories along. */
function dragCategories(start, category) {
  const keys = state.picked.has(keyOf(category)) ? [...state.picked] : [keyOf(category)];
  const label = keys.length > 1 ? `${keys.length} categories` : category.label;
  followDrag(start, {
    move({ clientX: x, clientY: y }) {
      if (!state.drag && Math.hypot(x - start.clientX, y - start.clientY) < DRAG_FROM_PIXELS) return;
      const pane = document.querySelector(".feature");
      const { top, bottom } = pane.getBoundingClientRect();
      pane.scrollBy(0, 14 * ((y > bottom - SCROLL_EDGE_PIXELS) - (y < top + SCROLL_EDGE_PIXELS)));
      const over = document.elementFromPoint(x, y)?.closest("[data-drop]")?.dataset.drop;
      set({ drag: Object.assign(state.drag ?? {}, { label, x, y, over }) });
    },
    drop(end) {
      const { drag } = state;
      set({ drag: null });
      if (drag?.hasMissedView) loadView();
      if (end && drag?.over) moveCategories(keys, drag.over);
    },
  });
}

function categoryChips(view, slot) {
  const chips = view.fine
    .filter((each) => each.slot === slot && isFound(each))
    .map((each) =>
      h(
        "button.chip",
        {
          type: "button",
          class: each.is_pool && "pool",
          "aria-pressed": state.picked.has(keyOf(each)),
          title: `${each.label}: ${count(each.rows)} rows, ${percent(each.bad_rate)} bad`,
          onclick: () => togglePicked(keyOf(each)),
          onpointerdown: (event) => dragCategories(event, each),
        },
        h("span.name", each.label),
        each.bad_rate != null && h("small", percent(each.bad_rate, each.bad_rate < 0.1 ? 1 : 0)),
      ),
    );
  return h("span.chips", chips);
}

function categoryTools(view) {
  const keys = [...state.picked];
  const bins = view.slots.slice(0, view.ordinary).map((slot, at) => [at, `Bin ${at + 1}: ${percent(slot.bad_rate)} bad`]);
  const options = [["", keys.length ? `Move ${keys.length} to…` : "Move to…"], ...bins, ["new", "A new bin"]];
  const search = {
    type: "search",
    placeholder: "Find a category",
    "aria-label": "Find a category",
    value: state.categorySearch,
    oninput: (event) => set({ categorySearch: event.target.value }),
  };
  return h(
    "div.tools.sticky",
    view.fine.length > 12 && h("input", search),
    state.categorySearch && button("Pick all found", () => set({ picked: new Set(view.fine.filter(isFound).map(keyOf)) })),
    choice("Move the picked categories to", "", options, (to) => to && moveCategories(keys, to), { disabled: !keys.length }),
    keys.length > 0 && button("Unpick", () => set({ picked: new Set() }), { class: "quiet" }),
    h(
      "span.new-bin",
      { "data-drop": "new", class: [state.drag?.label && "ready", state.drag?.over === "new" && "target"] },
      state.drag?.label ? "Drop here for a new bin" : "Drag a category to another bin, or click to pick several",
    ),
  );
}
