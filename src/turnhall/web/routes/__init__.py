"""The handlers of the HTTP API, one module for each subject. Each passes its request to `hall/api/`."""
