-- Both are NULL in the rows that are there already. store/finished.py describes the two forms.
ALTER TABLE finished_matches ADD COLUMN blocks bytea, ADD COLUMN log bytea;
-- It is compressed already, and this way a part of it can be read by itself.
ALTER TABLE finished_matches ALTER COLUMN log SET STORAGE EXTERNAL;

-- So that the link to a pruned match can say what became of it.
CREATE TABLE pruned_matches (id text PRIMARY KEY);

-- Written with the end of a rated match, for each player on its owner, and deleted once they have been told.
CREATE TABLE untold_ends (
    match text NOT NULL,
    player text NOT NULL,
    node bigint NOT NULL,
    PRIMARY KEY (match, player)
);
