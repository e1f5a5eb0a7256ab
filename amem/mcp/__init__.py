"""The MCP server. The SDK is an extra and slow to import, so `opening` answers first and then loads `server`."""
