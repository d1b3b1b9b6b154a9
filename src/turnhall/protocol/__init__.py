"""The plain messages that pass between a gateway and the hall. As JSON they are the native protocol."""
