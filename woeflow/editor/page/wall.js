// Every feature at a glance: a wall of tiles, or a list beside the open one. Only the tiles in sight are drawn.

const TILE = { width: 236, height: 132, heightInList: 62 };
const PSI_MEANING = "Stability: the PSI between the earlier and the later half of the training rows";

const psiLight = (psi) => (psi > 0.25 ? "red" : psi > 0.1 ? "amber" : null);
const spread = (tile) => (tile.points ? tile.points[1] - tile.points[0] : -1);
const byName = new Intl.Collator(undefined, { numeric: true }).compare;

const SORTS = {
  card: ["Card first", (one, other) => !one.points - !other.points || other.iv - one.iv],
  iv: ["Highest IV", (one, other) => other.iv - one.iv],
  points: ["Widest points", (one, other) => spread(other) - spread(one) || other.iv - one.iv],
  psi: ["Least stable", (one, other) => other.psi - one.psi],
  name: ["Name", (one, other) => byName(one.name, other.name)],
};
const FILTERS = {
  all: ["All features", () => true],
  on: ["On the card", (tile) => tile.points],
  off: ["Off the card", (tile) => !tile.points],
  steered: ["Set by hand", (tile) => isSteered(tile.name)],
  alerts: ["With warnings", (tile) => tile.alerts?.length],
};

// While a feature is open the list keeps its order, or each edit would move the tile that is being worked on.
let order = { settings: null, places: new Map() };

function shownTiles() {
  const { card, search, sort, only, open } = state;
  if (open == null || order.settings !== sort || card.features.some((tile) => !order.places.has(tile.name))) {
    order = { settings: sort, places: new Map(card.features.toSorted(SORTS[sort][1]).map((tile, at) => [tile.name, at])) };
  }
  const words = search.toLowerCase().split(/\s+/);
  const isWanted = (tile) => FILTERS[only][1](tile) && words.every((word) => tile.name.toLowerCase().includes(word));
  const placeOf = (tile) => (sameValue(tile.name, search.trim()) ? -1 : order.places.get(tile.name));
  return card.features.filter(isWanted).sort((one, other) => placeOf(one) - placeOf(other));
}

function wallLayout() {
  const isList = state.open != null;
  const columns = isList ? 1 : Math.max(1, Math.floor((state.wall.width - 24) / TILE.width));
  return { isList, columns, tall: isList ? TILE.heightInList : TILE.height };
}

function featureTile(tile, at, { isList, columns, tall }) {
  const props = {
    id: `tile-${at}`,
    role: "option",
    title: tile.formula ? `${tile.name} = ${tile.formula}` : tile.name,
    "aria-selected": tile.name === state.open,
    class: [tile.points ? "on" : "off", at === state.cursor && "cursor"],
    style: `top: ${Math.floor(at / columns) * tall}px; left: ${(100 * (at % columns)) / columns}%; width: ${100 / columns}%; height: ${tall}px`,
    onclick: () => {
      set({ cursor: at });
      openFeature(tile.name);
    },
  };
  const points = tile.points ? `${signed(tile.points[0])} to ${signed(tile.points[1])}` : tile.barred ? "barred" : "off the card";
  return h(
    "div.tile",
    props,
    h(
      "div",
      h(
        "div.title",
        h("b", tile.name),
        tile.formula && h("span.mark", { title: "From a formula" }, "ƒ"),
        isSteered(tile.name) && h("span.mark", { title: "Set by hand" }, "✎"),
        tile.alerts?.length > 0 && h("span.amber", { title: "Has warnings" }, "▲"),
      ),
      isList ? smallChart(tile, 64, 36) : smallChart(tile, 200, 58),
      h(
        "div.figures",
        h("span.range-of-points", { title: "Its range of points" }, points),
        h("span", `IV ${decimals(tile.iv, 2)}`),
        h("span", { title: PSI_MEANING, class: psiLight(tile.psi) }, `PSI ${decimals(tile.psi, 2)}`),
      ),
    ),
  );
}

function wallKeys(event, tiles, { columns, isList, tall }) {
  const page = columns * Math.floor(state.wall.height / tall);
  const steps = { ArrowDown: columns, ArrowUp: -columns, ArrowRight: 1, ArrowLeft: -1, PageDown: page, PageUp: -page };
  const step = { ...steps, Home: -Infinity, End: Infinity, Enter: 0, " ": 0 }[event.key];
  if (step === undefined || !tiles.length) return;
  event.preventDefault();
  const cursor = Math.min(Math.max(state.cursor + step, 0), tiles.length - 1);
  set({ cursor });
  if (event.key === " ") putOnCard(tiles[cursor].name, !featuresOnCard().includes(tiles[cursor].name));
  else if (isList || event.key === "Enter") openFeature(tiles[cursor].name);
}

let lastPlace = "";

/** Notes the room that there is, and brings the keyboard's tile into sight whenever that has moved. */
function measureWall(element, { columns, tall }) {
  const place = [state.cursor, columns, tall].join();
  if (place !== lastPlace) {
    const top = Math.floor(state.cursor / columns) * tall;
    element.scrollTop = Math.min(Math.max(element.scrollTop, top + tall + 8 - element.clientHeight), top);
    lastPlace = place;
  }
  const wall = { top: element.scrollTop, width: element.clientWidth, height: element.clientHeight };
  if (!same(wall, state.wall)) set({ wall });
}

function wallTools(tiles) {
  const search = {
    id: "search",
    type: "search",
    placeholder: `Search ${count(state.card.features.length)} features`,
    "aria-label": "Search the features",
    value: state.search,
    oninput: (event) => set({ search: event.target.value, cursor: 0 }),
    onkeydown: (event) => {
      if (event.key === "Enter" && tiles.length) openFeature(tiles[0].name);
      if (["Enter", "ArrowDown"].includes(event.key)) document.querySelector(".tiles").focus();
    },
  };
  const found = notAccepted().length;
  const options = (table) => Object.entries(table).map(([key, [label]]) => [key, label]);
  return h(
    "div.wall-tools",
    state.open != null && button("‹ All", () => openFeature(null), { title: "All features at a glance (Esc)" }),
    h("input", search),
    choice("Show", state.only, options(FILTERS), (only) => set({ only, cursor: 0 })),
    choice("Sort by", state.sort, options(SORTS), (sort) => set({ sort, cursor: 0 })),
    button(["New formula", found > 0 && h("span.small", ` · ${found} discovered`)], () => openFormula(), { class: "new-formula" }),
  );
}

function wallPane() {
  const [tiles, layout] = [shownTiles(), wallLayout()];
  const { columns, tall } = layout;
  const opened = tiles.findIndex((tile) => tile.name === state.open);
  if (opened >= 0) state.cursor = opened;
  const first = Math.max(0, Math.floor(state.wall.top / tall) - 2) * columns;
  const last = (Math.ceil((state.wall.top + state.wall.height) / tall) + 2) * columns;
  const props = {
    role: "listbox",
    tabindex: 0,
    "aria-label": "Features",
    "aria-activedescendant": `tile-${state.cursor}`,
    onkeydown: (event) => wallKeys(event, tiles, layout),
    onscroll: () => set(),
    after: (element) => measureWall(element, layout),
  };
  const inSight = tiles.slice(first, last).map((tile, at) => featureTile(tile, first + at, layout));
  return h(
    "section.wall",
    { class: layout.isList && "list" },
    wallTools(tiles),
    h(
      "div.tiles",
      props,
      h("div.room", { style: `height: ${Math.ceil(tiles.length / columns) * tall}px` }, inSight),
      !tiles.length && h("p.empty", "No feature matches."),
    ),
  );
}
