"""The network: admission of connections, HTTP, WebSocket, Socket.IO, TCP and TLS.

It knows nothing of games or rooms. Every use of a network library's private parts is in this package.
"""
