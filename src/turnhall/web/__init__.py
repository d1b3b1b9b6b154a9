"""The ASGI application on the web port: the HTTP API and the browser's pages."""
