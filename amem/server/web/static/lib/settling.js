// A card that has just moved ignores input, since a click or a key in that moment was meant for another card.

const SETTLE_MS = 800;
const timers = new WeakMap();

export const isSettling = (element) => element.hasAttribute("data-settling");

/** The stylesheet makes its buttons ignore the pointer, and `keys.js` passes it no keys. */
export function settle(element) {
  clearTimeout(timers.get(element));
  element.toggleAttribute("data-settling", true);
  timers.set(
    element,
    setTimeout(() => element.removeAttribute("data-settling"), SETTLE_MS),
  );
}

function positions() {
  const cards = [...document.querySelectorAll("main .card")];
  return new Map(cards.map((card) => [card, card.getBoundingClientRect()]));
}

/** Runs `draw`, and settles each card that it moved, or put among others. */
export function settleMoved(draw) {
  const before = positions();
  draw();
  if (!before.size) return;
  for (const [card, now] of positions()) {
    const was = before.get(card);
    if (!was || Math.abs(was.top - now.top) > 1 || Math.abs(was.bottom - now.bottom) > 1) settle(card);
  }
}
