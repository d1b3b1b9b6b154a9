-- An event is added by the commit that holds its cause, and deleted once it is delivered or given up.
-- Times are Unix seconds. `due` and `failing_since` are 0 until an attempt has failed.
CREATE TABLE webhook_events (
    id text PRIMARY KEY,
    type text NOT NULL,
    created double precision NOT NULL,
    data bytea NOT NULL,
    due double precision NOT NULL,
    failing_since double precision NOT NULL
);
CREATE INDEX webhook_events_by_due ON webhook_events (type, due, created);

-- While this table exists, `conversion.py` takes private tournaments' matches out of the public lists.
CREATE TABLE unchecked_listings (number INTEGER);
