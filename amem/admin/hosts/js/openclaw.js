const TOOLS = new Set(["read", "edit", "write", "apply_patch", "exec"]);
// By session, its working folder, which a tool's result does not always name.
const folders = new Map();
// OpenClaw keeps text that was put before a prompt for one turn only, so the latest is put before the next ones too.
// The key is the brief's promise, so that it goes when the brief does.
const reminders = new WeakMap();
const MOST_REMINDERS = 5;

// Null in a group chat, where others would read the user's notes.
function sessionOf({ sessionId, sessionKey = "", workspaceDir }) {
  const id = sessionId ?? sessionKey;
  if (!id || /:(group|channel):/.test(sessionKey)) return null;
  if (workspaceDir) folders.set(id, workspaceDir);
  if (folders.size > MOST_SESSIONS) folders.delete(folders.keys().next().value);
  return { session_id: id, cwd: folders.get(id), ...(sessionKey.includes(":subagent:") && { agent_id: id }) };
}

export default {
  id: "amem",
  name: "amem",
  register(api) {
    api.on("before_prompt_build", async (event, context) => {
      const session = sessionOf(context);
      if (!session) return;
      const start = brief(session);
      const appendSystemContext = await start;
      // Timers prompt too, and whoever writes through a chat channel need not be the user.
      const amem_from_other = (context.trigger ?? "user") !== "user" || Boolean(context.senderId);
      const prompt = event.currentUserMessage ?? event.prompt;
      const texts = [...(reminders.get(start) ?? []), await hook("prompt", { ...session, prompt, amem_from_other })];
      reminders.set(start, texts.filter(Boolean).slice(-MOST_REMINDERS));
      return { appendSystemContext, prependContext: reminders.get(start).join("\n") };
    });
    api.on("after_compaction", (_, context) => void briefs.delete(sessionOf(context)?.session_id));
    api.registerAgentToolResultMiddleware(
      async ({ toolName, args, cwd, result }, context) => {
        const session = TOOLS.has(toolName) && Array.isArray(result?.content) && sessionOf(context);
        if (!session) return;
        const output = result.content.map((part) => part.text ?? "").join("\n");
        const text = await afterTool({ ...session, cwd: session.cwd ?? cwd }, toolName, args, output, result.details?.exitCode);
        if (text) return { result: { ...result, content: [...result.content, { type: "text", text }] } };
      },
      { runtimes: ["openclaw", "codex"] },
    );
  },
};
