CREATE TABLE assignments (id TEXT PRIMARY KEY, record BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE hand_ins (id TEXT PRIMARY KEY, record BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE workers (id TEXT PRIMARY KEY, record BLOB NOT NULL) WITHOUT ROWID;

-- The zip lies apart from its record, so that a start does not read it and a trial does not rewrite it.
CREATE TABLE hand_in_code (id TEXT NOT NULL UNIQUE, zip BLOB NOT NULL);

-- Each match has a row here for every hand-in that played in it. `output` is compressed.
CREATE TABLE hand_in_matches (
    hand_in TEXT NOT NULL,
    match TEXT NOT NULL,
    record BLOB NOT NULL,
    output BLOB NOT NULL,
    UNIQUE (hand_in, match)
);
CREATE INDEX hand_ins_by_match ON hand_in_matches (match);
