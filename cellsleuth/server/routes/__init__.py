"""The HTTP routes: scenarios, tools, chat, the OpenAI API and the web page."""
