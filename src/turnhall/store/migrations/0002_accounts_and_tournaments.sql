CREATE TABLE accounts (id TEXT PRIMARY KEY, record BLOB NOT NULL);

CREATE TABLE tournaments (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    live INTEGER NOT NULL,
    record BLOB NOT NULL
);
CREATE INDEX live_tournaments ON tournaments (number) WHERE live;

-- A result is written in the same transaction as its match, so it counts exactly once.
CREATE TABLE tournament_log (
    tournament TEXT NOT NULL,
    position INTEGER NOT NULL,
    entry BLOB NOT NULL,
    PRIMARY KEY (tournament, position)
) WITHOUT ROWID;

CREATE TABLE entrants (
    account TEXT NOT NULL,
    tournament TEXT NOT NULL,
    PRIMARY KEY (account, tournament)
) WITHOUT ROWID;
