"""The web port: the HTTP API, and the hand-over of WebSockets to their gateways."""
