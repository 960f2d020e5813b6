-- Its games and logs are gone. Its summary stays, so ratings do not change.
ALTER TABLE matches ADD pruned boolean NOT NULL DEFAULT false;
CREATE INDEX ON versions (digest);

-- One row. Workers clear their copies of unused code whenever it changes.
CREATE TABLE evictions (asked bigint NOT NULL);
INSERT INTO evictions VALUES (0);
