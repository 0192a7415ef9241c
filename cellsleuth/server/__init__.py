"""MCP, HTTP, the OpenAI-compatible endpoint and the web page, over one `Service`."""
