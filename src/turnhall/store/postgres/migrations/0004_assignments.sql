CREATE TABLE assignments (id text PRIMARY KEY, record bytea NOT NULL);
CREATE TABLE hand_ins (id text PRIMARY KEY, record bytea NOT NULL);
CREATE TABLE workers (id text PRIMARY KEY, record bytea NOT NULL);

-- The zip lies apart from its record, so that a start does not read it and a trial does not rewrite it.
CREATE TABLE hand_in_code (id text PRIMARY KEY, zip bytea NOT NULL);

-- Each match has a row here for every hand-in that played in it. `output` is compressed.
CREATE TABLE hand_in_matches (
    hand_in text NOT NULL,
    match text NOT NULL,
    record bytea NOT NULL,
    output bytea NOT NULL,
    PRIMARY KEY (hand_in, match)
);
CREATE INDEX hand_ins_by_match ON hand_in_matches (match);
