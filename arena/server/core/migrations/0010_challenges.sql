-- Who made a challenge. They can see it, though it is private.
ALTER TABLE tournaments ADD challenger_id bigint REFERENCES users;
CREATE INDEX ON tournaments (challenger_id) WHERE challenger_id IS NOT NULL;

-- Challenges are played before placements.
UPDATE tournaments SET urgency = 3 WHERE kind = 'placement';
