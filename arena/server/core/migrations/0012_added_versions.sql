-- Versions that play besides whoever else does.
ALTER TABLE tournaments ADD added_versions bigint[] NOT NULL DEFAULT '{}';
