"""The native protocol: the hall's own messages, as JSON over a WebSocket."""
