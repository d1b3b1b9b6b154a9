"""The network: which connections are let in, HTTP, WebSocket and TCP. It knows nothing of games or rooms."""
