//! HTTP, MCP and an OpenAI-compatible gateway over the Runtime.
