ALTER TABLE users
    DROP CONSTRAINT users_role_check,
    ADD CHECK (role IN ('organiser', 'assistant', 'participant')),
    ADD CHECK (team IS NULL OR role = 'participant');
CREATE INDEX ON users (team);

-- The ids of a person and their teammates, in order. So it is equal for all of one team.
CREATE OR REPLACE FUNCTION team_of(person bigint) RETURNS bigint[] LANGUAGE sql STABLE STRICT AS $$
    SELECT ARRAY(SELECT person UNION
                 SELECT id FROM users WHERE team = (SELECT team FROM users WHERE id = person)
                 ORDER BY 1)
$$;

-- The owner's team when it was entered, so that no later change of teams changes a mark.
ALTER TABLE entrants ADD authors bigint[] NOT NULL DEFAULT '{}';
UPDATE entrants SET authors = ARRAY[b.owner_id]
FROM versions v JOIN bots b ON b.id = v.bot_id WHERE v.id = version_id;
