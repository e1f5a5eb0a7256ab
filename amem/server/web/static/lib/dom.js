// Building elements and updating them in place. Strings only ever become text nodes.

const SVG_TAGS = new Set(["svg", "path"]);

/** h("p.muted", {attributes}, ...children). `key` identifies an element across updates. Empty children are skipped. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  element.handlers = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null || (value === false && !name.startsWith("aria-"))) continue;
    if (name.startsWith("on")) element[name] = element.handlers[name] = value;
    else if (name === "key") element.key = value;
    else if (name === "style")
      Object.assign(element.style, value); // the CSP forbids the attribute
    else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const identity = (node) => `${node.nodeName} ${node.key ?? node.classList?.[0] ?? ""}`;

function patchElement(old, fresh, resetFields) {
  // Whether an element is open or busy depends on the user's actions, so new data must not reset it.
  const kept = ["open", "style", "data-busy", "data-settling"];
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !kept.includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (!kept.includes(name) && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (old.style.cssText !== fresh.style.cssText) old.style.cssText = fresh.style.cssText;
  for (const name in { ...old.handlers, ...fresh.handlers }) old[name] = fresh.handlers[name] ?? null;
  old.handlers = fresh.handlers;
  const value = resetFields && old.matches("input, select") ? fresh.value : null;
  patch(old, [...fresh.childNodes], resetFields);
  if (value !== null) old.value = value;
}

/** Gives `parent` these children, reusing its own where they match, so focus, typing and scrolling survive. */
export function patch(parent, children, resetFields = false) {
  const spare = new Map();
  for (const node of parent.childNodes) {
    if (!spare.has(identity(node))) spare.set(identity(node), []);
    spare.get(identity(node)).push(node);
  }
  const wanted = children.filter(Boolean).map((fresh) => {
    const old = spare.get(identity(fresh))?.shift();
    if (old instanceof Element) patchElement(old, fresh, resetFields);
    else if (old && old.data !== fresh.data) old.data = fresh.data;
    return old ?? fresh;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  // Moving an element takes its focus away, so the others are arranged around the one that has it.
  let next = null;
  for (const node of wanted.reverse()) {
    const isPlaced = node.parentNode === parent && node.nextSibling === next;
    if (!isPlaced && !node.contains(document.activeElement)) parent.insertBefore(node, next);
    next = node;
  }
}
