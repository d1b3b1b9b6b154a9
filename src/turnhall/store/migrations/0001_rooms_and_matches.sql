CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE rooms (code TEXT PRIMARY KEY, record BLOB NOT NULL);

-- A live match is its row here, continued by its entries in the journal.
CREATE TABLE live_matches (id TEXT PRIMARY KEY, record BLOB NOT NULL);

-- The journal has one row for each commit, since a row for each move would cost several times as much.
CREATE TABLE journal (number INTEGER PRIMARY KEY, entries BLOB NOT NULL);

CREATE TABLE finished_matches (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    game TEXT NOT NULL,
    listed INTEGER NOT NULL,
    summary BLOB NOT NULL,
    record BLOB NOT NULL
);
CREATE INDEX listed_matches ON finished_matches (number) WHERE listed;
CREATE INDEX listed_matches_by_game ON finished_matches (game, number) WHERE listed;
