-- A match that is cut has a row for each part, with its first game and how many it has. A part whose
-- games are stored is 'played'. When all are, the row of game 0 is the whole match again.
ALTER TABLE matches
    ADD first_game integer NOT NULL DEFAULT 0,
    DROP CONSTRAINT matches_state_check,
    ADD CHECK (state IN ('waiting', 'leased', 'played', 'finished')),
    DROP CONSTRAINT matches_tournament_id_number_key,
    ADD UNIQUE (tournament_id, number, first_game);
CREATE INDEX ON matches (tournament_id) WHERE state = 'played';

-- Games are written before their tournament is locked. Checked at once, they would lock their
-- match first, and deadlock with whoever drops it.
ALTER TABLE games
    DROP CONSTRAINT games_match_id_fkey,
    ADD FOREIGN KEY (match_id) REFERENCES matches ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE logs
    DROP CONSTRAINT logs_match_id_fkey,
    ADD FOREIGN KEY (match_id) REFERENCES matches ON DELETE CASCADE;
CREATE INDEX ON logs (match_id);
