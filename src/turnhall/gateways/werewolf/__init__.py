"""The Werewolf protocol: JSON over a WebSocket, with Chinese role names."""
