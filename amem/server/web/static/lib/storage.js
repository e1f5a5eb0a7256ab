// The browser's storage, or memory alone where that is blocked.

const fallback = new Map();

export function recall(name) {
  try {
    return localStorage.getItem(`amem.${name}`);
  } catch {
    return fallback.get(name) ?? null;
  }
}

export function keep(name, value) {
  try {
    if (value === null) localStorage.removeItem(`amem.${name}`);
    else localStorage.setItem(`amem.${name}`, value);
  } catch {
    fallback.set(name, value);
  }
}
