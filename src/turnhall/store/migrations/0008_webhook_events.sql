-- An event is added by the commit that holds its cause, and deleted once it is delivered or given up.
-- Times are Unix seconds. `due` and `failing_since` are 0 until an attempt has failed.
CREATE TABLE webhook_events (
    id TEXT NOT NULL UNIQUE,
    type TEXT NOT NULL,
    created REAL NOT NULL,
    data BLOB NOT NULL,
    due REAL NOT NULL,
    failing_since REAL NOT NULL
);
CREATE INDEX webhook_events_by_due ON webhook_events (type, due, created);

-- While this table exists, `conversion.py` takes private tournaments' matches out of the public lists.
CREATE TABLE unchecked_listings (number INTEGER);
