-- The commit that ends a rated match adds a row for each of its players who is connected.
-- The row is deleted once that player has been told of the end.
CREATE TABLE untold_ends (match TEXT NOT NULL, player TEXT NOT NULL, PRIMARY KEY (match, player)) WITHOUT ROWID;
