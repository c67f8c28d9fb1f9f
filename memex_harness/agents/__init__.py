"""What the coding agent that writes a wiki is given: a hook, an MCP server, and the settings that register them."""
