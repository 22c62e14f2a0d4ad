// Describing the page as data, and bringing the real page up to that description.
// Elements are changed in place, so an answer that arrives never takes away the focus, a drag or half-typed text.
// Strings only ever become text nodes and attribute values, so a name or category cannot become markup.

const SVG = "http://www.w3.org/2000/svg";

/** h("td.number.strong", {title: "..."}, child, ...). Children may be nested lists, and false or null for nothing. */
function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const hasProps = rest[0]?.constructor === Object && !rest[0].isNode;
  const props = hasProps ? { ...rest.shift() } : {};
  props.class = [...classes, props.class].flat().filter(Boolean).join(" ") || null;
  const children = rest.flat(Infinity).map((child) => (child?.isNode ? child : child || child === 0 ? `${child}` : ""));
  return { isNode: true, tag, props, children };
}

function fits(element, node) {
  if (typeof node === "string") return element.nodeType === Node.TEXT_NODE;
  return element.localName === node.tag && element.described.key === node.props.key;
}

function make(parent, node) {
  if (typeof node === "string") return document.createTextNode("");
  const isDrawn = node.tag === "svg" || parent.namespaceURI === SVG;
  const element = isDrawn ? document.createElementNS(SVG, node.tag) : document.createElement(node.tag);
  element.described = {};
  return element;
}

/** Text that is being typed stays, and so does the selection that the next key is to replace. */
function showValue(element, value, isNew) {
  const hasFocus = element === document.activeElement && element.localName !== "select";
  if (element.isBeingTyped || element.value === value || (hasFocus && !isNew)) return;
  const isSelected = hasFocus && element.selectionStart === 0 && element.selectionEnd === element.value.length;
  element.value = value;
  if (isSelected) element.select();
}

function update(element, { props, children }) {
  const before = element.described;
  element.described = props;
  for (const name of Object.keys({ ...before, ...props })) {
    const value = props[name];
    if (["key", "value", "checked", "after"].includes(name) || value === before[name]) continue;
    if (name.startsWith("on")) element[name] = value ?? null;
    else if (value == null || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
    else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
  patch(element, children);
  if ("value" in props) showValue(element, `${props.value}`, props.value !== before.value);
  if ("checked" in props) element.checked = props.checked;
  props.after?.(element);
}

function patch(parent, nodes) {
  nodes.forEach((node, at) => {
    let element = parent.childNodes[at];
    if (!element || !fits(element, node)) {
      const old = element;
      element = make(parent, node);
      if (old) old.replaceWith(element);
      else parent.append(element);
    }
    if (typeof node !== "string") update(element, node);
    else if (element.data !== node) element.data = node;
  });
  while (parent.childNodes.length > nodes.length) parent.lastChild.remove();
}

const focusable = () => [...document.querySelectorAll(":is(button, input, select, a, [tabindex]):not(:disabled)")];

/** If what had the focus goes, or is disabled, what then stands in its place gets it. */
function keepingFocus(change) {
  const focused = document.activeElement;
  const place = focused.closest("main") ? focusable().indexOf(focused) : -1;
  change();
  if (place < 0 || (focused.isConnected && !focused.disabled) || document.querySelector("dialog[open]")) return;
  if ([focused, document.body].includes(document.activeElement)) focusable()[place]?.focus({ preventScroll: true });
}

function button(label, onclick, props = {}) {
  return h("button", { type: "button", onclick, ...props }, label);
}

/** `options` are pairs of a value and its label. */
function choice(label, value, options, onchoose, props = {}) {
  const onchange = (event) => onchoose(event.target.value);
  // On a closed list, a browser takes each arrow or letter for a choice.
  const onkeydown = (event) => {
    const isChoosing = /^(Arrow|Page|Home|End|\S$)/.test(event.key) && !event.ctrlKey && !event.metaKey && event.key !== "/";
    if (!isChoosing || !event.target.showPicker) return;
    event.preventDefault();
    event.target.showPicker();
  };
  const items = options.map(([own, text]) => h("option", { value: own }, text));
  return h("select", { "aria-label": label, value, onchange, onkeydown, ...props }, items);
}

/** A field that acts on Enter or on leaving it. `onenter` returns false to refuse the text. */
function field(label, value, onenter, props = {}) {
  const handlers = {
    oninput: ({ target }) => (target.isBeingTyped = true),
    onblur: ({ target }) => void (target.isBeingTyped = false),
    onchange({ target }) {
      target.isBeingTyped = false;
      if (onenter(target.value.trim()) === false) target.value = value;
    },
    onkeydown(event) {
      if (event.key !== "Escape" || !event.target.isBeingTyped) return;
      Object.assign(event.target, { value, isBeingTyped: false });
      event.stopPropagation();
    },
  };
  return h("input", { type: "text", "aria-label": label, value, autocomplete: "off", ...handlers, ...props });
}

/** Follows a pointer that was pressed in `start` until it is let go, or Escape is pressed. */
function followDrag(start, { move, drop }) {
  if (start.button !== 0) return;
  const ended = new AbortController();
  const end = (event, isDropped) => {
    ended.abort();
    drop(isDropped ? event : null);
  };
  const options = { signal: ended.signal, capture: true };
  addEventListener("pointermove", move, options);
  addEventListener("pointerup", (event) => end(event, true), options);
  addEventListener("pointercancel", (event) => end(event, false), options);
  addEventListener(
    "keydown",
    (event) => {
      if (event.key !== "Escape") return;
      event.stopPropagation();
      end(event, false);
    },
    options,
  );
}
