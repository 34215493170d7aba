"""Writes a capability folder for an ordinary MCP server."""
