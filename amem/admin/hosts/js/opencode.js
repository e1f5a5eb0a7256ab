const TOOLS = new Set(["read", "edit", "multiedit", "write", "patch", "apply_patch", "bash"]);

export const Amem = async ({ directory }) => {
  const subagents = new Set();
  const session = (id) => ({ session_id: id, cwd: directory, ...(subagents.has(id) && { agent_id: id }) });
  return {
    event: async ({ event: { type, properties } }) => {
      if (properties?.info?.parentID && type.startsWith("session.")) subagents.add(properties.info.id);
      if (type === "session.compacted") briefs.delete(properties.sessionID);
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = sessionID && (await brief(session(sessionID)));
      // Added to the last text, since some models take only one system message.
      if (text) system.push([system.pop(), text].filter(Boolean).join("\n\n"));
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length) return;
      await brief(session(sessionID)); // first, or the prompt would bring notes that the brief has
      const text = await hook("prompt", { ...session(sessionID), prompt: typed.map((part) => part.text).join("\n") });
      // Parts are ordered by id.
      const id = `${parts.at(-1).id ?? `prt_${message.id}`}amem`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!TOOLS.has(tool) || typeof result?.output !== "string") return;
      const text = await afterTool(session(sessionID), tool, args, result.output, result.metadata?.exit);
      if (text) result.output += `\n\n${text}`;
    },
  };
};
