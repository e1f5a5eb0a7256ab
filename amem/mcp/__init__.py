"""The MCP server. Only `server` imports the SDK, which is an extra, and `opening` answers while that loads."""
