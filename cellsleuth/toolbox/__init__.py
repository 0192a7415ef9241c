"""What can be asked about one scenario, declared once for chat, MCP, HTTP and LangChain."""
