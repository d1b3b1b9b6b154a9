ALTER TABLE tournaments ADD COLUMN listed INTEGER NOT NULL DEFAULT 1;
CREATE INDEX listed_tournaments ON tournaments (number) WHERE listed;
