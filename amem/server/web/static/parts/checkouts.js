// The folder in which a project's files are checked, and the choice between its clones and worktrees.

import { h } from "../lib/dom.js";
import { projectName } from "../lib/format.js";
import { refresh } from "../lib/route.js";
import { keep, recall } from "../lib/storage.js";
import { select } from "../lib/ui.js";

/** The part of a request that names the checkouts which the user has chosen, in this browser. */
export const chosenCheckouts = () => ({ checkouts: recall("checkouts") });

export const folderLabel = ({ folder, branch }) => (branch ? `${folder} (${branch})` : folder);

/** The first of a project's `checkouts` is the one in use. */
export function checkoutPicker(checkouts, afterChoice = refresh) {
  if (checkouts.length === 1) return h("code", folderLabel(checkouts[0]));
  function onchange({ target }) {
    const others = (recall("checkouts") ?? "").split(",").filter((id) => id && !checkouts.some((c) => c.id === id));
    keep("checkouts", [...others, target.value].join(","));
    afterChoice();
  }
  // On a phone only the start is seen, and that is where folders are alike.
  const label = (checkout) => `${checkout.folder.split(/[\\/]/).at(-1)}: ${folderLabel(checkout)}`;
  const options = checkouts.toSorted((a, b) => a.folder.localeCompare(b.folder)).map((c) => [c.id, label(c)]);
  return select({ name: "checkout", "aria-label": "Checkout", onchange }, options, checkouts[0].id);
}

/** A line for each project. Linked projects share their checkouts, and one line. */
export function checkoutLines(projects) {
  const distinct = Map.groupBy(projects, ({ key, checkouts }) => checkouts[0]?.id ?? key);
  const line = ([{ key, checkouts }]) =>
    h(
      "p.small",
      { key },
      projectName(key),
      checkouts.length
        ? [" uses the files in ", checkoutPicker(checkouts)]
        : [
            " has no known checkout here, so its files are not checked. Run ",
            h("code", "amem project"),
            " in one to add it.",
          ],
    );
  return projects.length > 0 && h("div.checkouts", [...distinct.values()].map(line));
}
