-- Names are compared by name_key: the name in one Unicode form and case.
CREATE TABLE users (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text NOT NULL,
    name_key   text NOT NULL UNIQUE,
    role       text NOT NULL CHECK (role IN ('organiser', 'participant')),
    token_hash bytea UNIQUE,  -- null once revoked
    created_at timestamptz NOT NULL DEFAULT now()
);
INSERT INTO users (name, name_key, role) VALUES ('organiser', 'organiser', 'organiser');

CREATE TABLE invitations (
    token_hash bytea PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- Only the settings that the organiser changed.
CREATE TABLE settings (
    key   text PRIMARY KEY,
    value jsonb NOT NULL
);

-- Every recent upload, refused ones too, for the rate limit.
CREATE TABLE uploads (
    user_id    bigint NOT NULL REFERENCES users,
    arrived_at timestamptz NOT NULL
);
CREATE INDEX ON uploads (user_id, arrived_at);

CREATE TABLE bots (
    id                bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name              text NOT NULL,
    name_key          text NOT NULL UNIQUE,
    owner_id          bigint NOT NULL REFERENCES users,
    -- A house bot is never listed: it gives a placement rivals while there are too few.
    kind              text NOT NULL CHECK (kind IN ('hosted', 'remote', 'house')),
    active_version_id bigint,       -- null while retired, or before a version has passed
    token_hash        bytea UNIQUE, -- remote bots only
    seen_at           timestamptz,  -- when a remote bot was last connected
    created_at        timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE archives (
    digest  text PRIMARY KEY,
    content bytea NOT NULL
);

CREATE TABLE versions (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    bot_id       bigint NOT NULL REFERENCES bots,
    number       integer NOT NULL,
    digest       text REFERENCES archives,  -- null for a remote bot
    placed_under text,                      -- the ladder_key of its latest placement
    created_at   timestamptz NOT NULL DEFAULT now(),
    UNIQUE (bot_id, number),
    UNIQUE (bot_id, digest)
);
ALTER TABLE bots ADD FOREIGN KEY (active_version_id) REFERENCES versions DEFERRABLE;

CREATE TABLE tournaments (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind            text NOT NULL CHECK (kind IN ('trial', 'named', 'placement')),
    name            text NOT NULL,
    state           text NOT NULL DEFAULT 'queued'
                    CHECK (state IN ('queued', 'running', 'finished', 'cancelled', 'failed')),
    rules           jsonb NOT NULL,
    move_time       double precision NOT NULL,
    bank            double precision NOT NULL,
    games_per_table integer NOT NULL,
    every_table     boolean NOT NULL,  -- false where only a subset of the possible tables plays
    games_planned   bigint NOT NULL,
    games_played    bigint NOT NULL DEFAULT 0,  -- in finished matches
    secret          bytea NOT NULL,
    seeded          boolean NOT NULL,
    ladder_key      text,  -- placements only: names the rules and clock that they were played under
    failure         text,
    created_at      timestamptz NOT NULL DEFAULT now(),
    started_at      timestamptz,
    ended_at        timestamptz
);
CREATE INDEX ON tournaments (state) WHERE state IN ('queued', 'running');

CREATE TABLE entrants (
    tournament_id bigint NOT NULL REFERENCES tournaments,
    position      integer NOT NULL,
    version_id    bigint NOT NULL REFERENCES versions,
    gauntlet      boolean NOT NULL DEFAULT false,
    PRIMARY KEY (tournament_id, position)
);
CREATE INDEX ON entrants (version_id);

CREATE TABLE submissions (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    version_id bigint NOT NULL REFERENCES versions,
    trial_id   bigint NOT NULL UNIQUE REFERENCES tournaments,
    state      text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'active', 'rejected')),
    reason     text,
    arrived_at timestamptz NOT NULL
);
CREATE INDEX ON submissions (version_id);

CREATE TABLE matches (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tournament_id bigint NOT NULL REFERENCES tournaments,
    number        integer NOT NULL,
    entrants      integer[] NOT NULL,  -- the table: positions in entrants
    games         integer NOT NULL,
    remote_bots   bigint[] NOT NULL,   -- if there are any, the public referee plays it
    needs_sandbox boolean NOT NULL,    -- starts a participant's code
    state         text NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'leased', 'finished')),
    attempt       integer NOT NULL DEFAULT 0,
    failures      real NOT NULL DEFAULT 0,     -- the arena's own; an outage counts as part of one
    progress      integer NOT NULL DEFAULT 0,  -- games that the current attempt has played
    worker        text,
    due_at        timestamptz NOT NULL DEFAULT now(),  -- while leased, when the lease runs out
    summary       jsonb,
    finished_at   timestamptz,
    UNIQUE (tournament_id, number)
);
CREATE INDEX ON matches (tournament_id, number) WHERE state = 'waiting';
CREATE INDEX ON matches (tournament_id) WHERE state = 'leased';

-- Arrays are by side. The columns are those of referee.results.PlayedGame.
CREATE TABLE games (
    match_id bigint NOT NULL REFERENCES matches,
    number   integer NOT NULL,
    block    integer NOT NULL,
    seating  smallint[] NOT NULL,
    rounds   bytea NOT NULL,
    scores   smallint[] NOT NULL,
    places   smallint[] NOT NULL,
    faults   jsonb,
    PRIMARY KEY (match_id, number)
);
CREATE INDEX ON games (match_id) WHERE faults IS NOT NULL;

CREATE TABLE logs (
    match_id   bigint NOT NULL REFERENCES matches,
    version_id bigint NOT NULL REFERENCES versions,
    output     text NOT NULL,
    PRIMARY KEY (version_id, match_id)
);

CREATE TABLE workers (
    name    text PRIMARY KEY,
    kind    text NOT NULL CHECK (kind IN ('worker', 'referee')),
    slots   integer NOT NULL,
    sandbox_problem text,  -- null where the sandbox works
    runtimes jsonb NOT NULL,
    seen_at timestamptz NOT NULL
);
