ALTER TABLE tournaments ADD COLUMN listed boolean NOT NULL DEFAULT TRUE;
CREATE INDEX listed_tournaments ON tournaments (number) WHERE listed;
