-- store/conversion.py moves the matches of older formats into the new table, and then drops the old one.
DROP INDEX listed_matches;
DROP INDEX listed_matches_by_game;
ALTER TABLE finished_matches RENAME TO plain_matches;

-- store/finished.py describes the last four columns.
CREATE TABLE finished_matches (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    game TEXT NOT NULL,
    listed INTEGER NOT NULL,
    summary BLOB NOT NULL,
    record BLOB NOT NULL,
    blocks BLOB NOT NULL,
    log BLOB NOT NULL
);
CREATE INDEX listed_matches ON finished_matches (number) WHERE listed;
CREATE INDEX listed_matches_by_game ON finished_matches (game, number) WHERE listed;

-- Each finished match has a row here for every player in it who is not a house bot.
CREATE TABLE match_players (
    player TEXT NOT NULL,
    number INTEGER NOT NULL,
    PRIMARY KEY (player, number)
) WITHOUT ROWID;
CREATE INDEX players_by_match ON match_players (number);

-- The id of a pruned match is kept, so that a link to the match can say what became of it.
CREATE TABLE pruned_matches (id TEXT PRIMARY KEY) WITHOUT ROWID;

-- An act is an entry that records what somebody did. store/conversion.py marks those of older formats.
ALTER TABLE tournament_log ADD COLUMN is_act INTEGER NOT NULL DEFAULT 0;
CREATE INDEX tournament_acts ON tournament_log (tournament, position) WHERE is_act;
