// amem words its hints for the command line. Here they name the console's own controls instead.

// By the start of a command. One that the console cannot do, such as `amem connect`, is left as it is.
const CONTROLS = [
  [/^change\b/, "“Change direction” on the Decisions page"],
  [/^(decisions\b|show K-)/, "the Decisions page"],
  [/^(answer|review|resolve|task (list|show|accept|approve)|list --status disputed)\b/, "the “Needs you” page"],
  [/^restore\b/, "“Restore” on the Memory page"],
  [/^forget\b/, "“Forget” on the Memory page"],
  [/^(note edit|confirm .*--path)\b/, "“Edit” on the Memory page"],
  [/^confirm\b/, "“Still true” on the Memory page"],
  [/^(search|list|show|explain|stale)\b/, "the Memory page"],
  [/^(pins|policy|why|digest)\b/, "the Attention page"],
  [/^focus (start|stop|profiles?|rules|allow|block|resume)\b/, "the Focus page"],
  [/^sync$/, "“Sync now” on the Machines page"],
];
const FIELDS = {
  accept: "Acceptance command",
  app: "App",
  choice: "Choice",
  kind: "Kind",
  path: "Files",
  profile: "Profile",
  route: "Route",
  say: "Direction",
  title: "Title",
  topic: "Topic",
};
const BY_CODE = { empty_text: "Type something first.", secret: "Take it out first." };

const COMMAND = /(\b[Rr]un )?(?:`amem ([^`]+)`|(?<=: )amem ([^`]+)$)/g;
const FLAG = /(?<![\w-])--([a-z][a-z-]+)(?: [A-Z]{2,}\b)?( '')?/g;
// Commands that stay, and the user's own words.
const QUOTED = /(`[^`]*`|"[^"]*"|“[^”]*”|: amem .*$)/;

function withControls(sentence) {
  const named = sentence.replace(COMMAND, (whole, run, quoted, bare) => {
    const [, control] = CONTROLS.find(([start]) => start.test(quoted ?? bare)) ?? [];
    return control ? `${{ "Run ": "Use ", "run ": "use " }[run] ?? ""}${control}${bare ? "." : ""}` : whole;
  });
  let hasOtherFlag = false;
  function withField(whole, flag, emptied) {
    hasOtherFlag ||= !Object.hasOwn(FIELDS, flag);
    return `${emptied ? "an empty " : ""}“${FIELDS[flag]}”`;
  }
  const pieces = named.split(QUOTED).map((piece, index) => (index % 2 ? piece : piece.replace(FLAG, withField)));
  if (hasOtherFlag) return "";
  const reworded = pieces.join("");
  if (reworded === sentence) return sentence;
  return reworded.replace(/(the \w+ page) or \1/, "$1").replace(/^the /, "The ");
}

/** A sentence about a flag that the console has no field for is left out. */
export function forConsole(hint, code) {
  if (Object.hasOwn(BY_CODE, code)) return BY_CODE[code];
  return hint
    .split(/(?<=\.) (?=[A-Z`])/)
    .map(withControls)
    .filter(Boolean)
    .join(" ");
}
