-- Both are NULL in the rows that are there already. store/finished.py describes the two forms.
ALTER TABLE finished_matches ADD COLUMN blocks BLOB;
ALTER TABLE finished_matches ADD COLUMN log BLOB;

-- So that the link to a pruned match can say what became of it.
CREATE TABLE pruned_matches (id TEXT PRIMARY KEY) WITHOUT ROWID;
