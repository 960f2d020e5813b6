-- Failures, verdicts and logs are messages. What schema 1 stored in English becomes a JSON string.
ALTER TABLE tournaments ALTER failure TYPE jsonb USING to_jsonb(failure);
ALTER TABLE submissions ALTER reason TYPE jsonb USING to_jsonb(reason);
ALTER TABLE logs ALTER output TYPE jsonb USING to_jsonb(output);

ALTER TABLE tournaments
    DROP CONSTRAINT tournaments_kind_check,             -- arena.tournaments.kinds knows them
    ADD urgency       smallint NOT NULL DEFAULT 1,      -- the lowest is played first
    ADD stages        integer NOT NULL DEFAULT 0,       -- how many have been planned
    ADD entries_until timestamptz,                      -- while its field is still to be fixed
    ADD baselines     bigint[] NOT NULL DEFAULT '{}',   -- the gauntlet's versions, until then
    ADD retries       integer NOT NULL DEFAULT 0,
    ADD retry_at      timestamptz;                      -- when it is tried again by itself
UPDATE tournaments
SET urgency = array_position(ARRAY['trial', 'named', 'placement'], kind) - 1,
    stages = (started_at IS NOT NULL)::integer,
    retry_at = CASE WHEN kind = 'placement' AND state = 'failed' THEN now() END;
CREATE INDEX ON tournaments (retry_at) WHERE retry_at IS NOT NULL;

ALTER TABLE matches
    ADD stage    integer NOT NULL DEFAULT 0,
    ADD runtimes text[] NOT NULL DEFAULT '{}';  -- what a worker needs, besides Python, to play it
ALTER TABLE versions ADD runtimes text[] NOT NULL DEFAULT '{}';

-- The bots that are not in a tournament of all bots.
CREATE TABLE left_out (
    tournament_id bigint NOT NULL REFERENCES tournaments,
    bot_id        bigint NOT NULL REFERENCES bots,
    reason        jsonb NOT NULL,
    PRIMARY KEY (tournament_id, bot_id)
);

-- Each choice of a bot's version, or of none. The latest holds. An upload counts from when it
-- arrived, however late its trial ends.
CREATE TABLE activations (
    bot_id     bigint NOT NULL REFERENCES bots,
    version_id bigint REFERENCES versions,
    chosen_at  timestamptz NOT NULL
);
CREATE INDEX ON activations (bot_id, chosen_at);
INSERT INTO activations
SELECT v.bot_id, v.id, coalesce(max(s.arrived_at), v.created_at)
FROM bots b JOIN versions v ON v.id = b.active_version_id
LEFT JOIN submissions s ON s.version_id = v.id AND s.state = 'active'
GROUP BY v.id;

-- Uploads that have arrived whole, and are not submissions yet.
CREATE TABLE arrivals (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    arrived_at timestamptz NOT NULL,
    due_at     timestamptz NOT NULL  -- renewed while a web server works on it
);

-- Archives are compressed already, and are read a slice at a time.
ALTER TABLE archives ALTER content SET STORAGE EXTERNAL;
