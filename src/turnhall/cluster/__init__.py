"""Several servers as one hall. PostgreSQL says who owns what, and NATS carries requests and replies."""
