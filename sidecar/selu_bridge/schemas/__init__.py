"""Validates values against JSON Schemas, and simplifies schemas for WordPress and MCP clients."""
