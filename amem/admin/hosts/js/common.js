import { spawn } from "node:child_process";

const MOST_SESSIONS = 200;
// By session, the promise of its brief. The system prompt is built anew for each request, and needs it each time.
const briefs = new Map();

// Resolves to the hook's text for the model. It never rejects: without amem, the host must work as before.
function hook(name, fields) {
  return new Promise((resolve) => {
    const [program, ...words] = AMEM.program;
    const env = AMEM.home ? { ...process.env, AMEM_HOME: AMEM.home } : process.env;
    const child = spawn(program, [...words, "hook", name], { env, stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      resolve("");
    }, AMEM.seconds[name] * 1000);
    let output = "";
    const finish = () => {
      clearTimeout(timer);
      resolve(output);
    };
    child.on("error", finish).on("close", finish);
    child.stdout.on("data", (chunk) => (output += chunk));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ amem_host: AMEM.host, ...fields }));
  })
    .then((output) => JSON.parse(output).hookSpecificOutput.additionalContext ?? "")
    .catch(() => "");
}

function brief(session) {
  const id = session.session_id;
  // "compact" asks for all of it, even in a resumed session or subagent, and resets what the session was shown.
  const text = briefs.get(id) ?? hook("session-start", { ...session, source: "compact" });
  briefs.delete(id);
  briefs.set(id, text);
  if (briefs.size > MOST_SESSIONS) briefs.delete(briefs.keys().next().value);
  return text;
}

// The notes on a call's files and command, and on its error if the command failed.
async function afterTool(session, name, args, output, exitCode) {
  const call = { ...session, hook_event_name: "PostToolUse", tool_name: name };
  // Not a whole file's contents, which could pass the size that a hook reads.
  const { content, oldString, newString, oldText, newText, edits, ...input } = args ?? {};
  const texts = [await hook("file", { ...call, tool_input: input })];
  if (exitCode) {
    texts.push(await hook("failure", { ...call, tool_response: { output: output.slice(-65536), exit_code: exitCode } }));
  }
  return texts.filter(Boolean).join("\n");
}
