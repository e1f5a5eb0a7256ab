// Focus profiles: their list and forms, and choosing one for a preference or a rule.

import { openForm, perform, report } from "../lib/acting.js";
import { get, post } from "../lib/api.js";
import { h, patch } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { actions, badge, button, card, field, input, meta, section, select, text } from "../lib/ui.js";

export const profileBadge = (profile) => profile && badge(["Only in ", h("bdi", profile)], "blue");
export const profileOptions = (profiles) => [["", "In every profile"], ...profiles.map(({ name }) => [name, name])];

/** For a dialog, which opens at once: the profiles join the list when they arrive. */
export function profilePicker(chosen) {
  const kept = chosen ? [{ name: chosen }] : [];
  const among = (profiles) => select({ name: "profile" }, profileOptions([...kept, ...profiles]), chosen);
  const picker = among([]);
  const fill = (profiles) => patch(picker, [...among(profiles.filter(isOther)).children]);
  const isOther = ({ name }) => name.toLowerCase() !== chosen;
  get("/focus/profiles").then(fill, () => {}); // saving will say that amem is not answering
  return picker;
}

export function startProfile(profiles, chosen) {
  const content = h(
    "div.columns",
    field("Profile", select({ name: "name", autofocus: true }, profileOptions(profiles).slice(1), chosen)),
    field("For how long", input("duration", { placeholder: "Until you stop it" }), "such as 50m"),
  );
  openForm("Start a profile", content, "Start", async ({ name, duration }) =>
    report(`Started ${name}.`, await post("/focus/start", { name, duration: duration.trim() })),
  );
}

function profileFields({ about, daily, scene, cadence }, { scenes, cadences }, unset = []) {
  return [
    field("About", input("about", { value: about, autofocus: !unset.length }), "optional: narrows what is focused"),
    field("Daily hours", input("daily", { value: daily }), "optional, such as 09:00-12:00"),
    h(
      "div.columns",
      field("Scene", select({ name: "scene" }, [...unset, ...scenes], scene), "what may interrupt"),
      field("Cadence", select({ name: "cadence" }, [...unset, ...cadences], cadence), "how often to judge"),
    ),
  ];
}

export function addProfile(choices) {
  const templates = [["", "None"], ...choices.templates.map((name) => [name, sentence(name.replace("-", " "))])];
  const content = [
    h(
      "div.columns",
      field("Name", input("name", { autofocus: true, placeholder: "Coding" })),
      field("Template", select({ name: "template" }, templates), "adds preferences for agents"),
    ),
    profileFields({}, choices, [["", "The default"]]),
  ];
  openForm("Add a profile", content, "Add profile", async (given) => {
    // A blank leaves the template's value, or the default.
    const filled = Object.entries(given).filter(([, value]) => value);
    const done = await post("/focus/profiles", { ...Object.fromEntries(filled), only_new: true });
    report(`Added ${done.result.name}.`, done);
  });
}

function editProfile(profile, choices) {
  openForm(`Edit ${profile.name}`, profileFields(profile, choices), "Save", async (given) =>
    report("Saved.", await post("/focus/profiles", { ...given, name: profile.name })),
  );
}

export function profilesView({ profiles, choices }) {
  function profileCard(profile) {
    const { name, about, scene, daily, cadence, active } = profile;
    const restore = perform(() => post("/focus/profiles", { ...profile, only_new: true }), "Restored.");
    const remove = perform(() => post("/focus/profiles/remove", { name }), `Removed ${name}.`, restore);
    return card(
      name,
      name,
      text(name, "h3"),
      about && h("div.muted", text(about)),
      meta(active && badge("Active", "green"), sentence(scene), `${sentence(cadence)} cadence`, daily && `Daily ${daily}`),
      actions(
        button(active ? "Restart" : "Start", () => startProfile(profiles, name)),
        button("Edit", () => editProfile(profile, choices), "quiet"),
        button("Remove", remove, "quiet.danger"),
      ),
    );
  }
  return section(
    "Profiles",
    { total: profiles.length, action: button([icon("plus"), "Add a profile"], () => addProfile(choices)) },
    h("p.small", "To tell agents something only while one is active, add a preference in Memory and choose it there."),
    profiles.length > 0 && h("div.list", profiles.map(profileCard)),
  );
}
