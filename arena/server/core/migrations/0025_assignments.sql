CREATE TABLE assignments (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name          text NOT NULL,
    name_key      text NOT NULL UNIQUE,
    group_name    text,
    opens_at      timestamptz,
    closes_at     timestamptz NOT NULL,
    late_until    timestamptz,
    penalty       double precision NOT NULL,  -- marks for each day begun
    scale         text NOT NULL,
    pass_mark     double precision,           -- null for half of the scale's top
    baselines     bigint[] NOT NULL,          -- version ids
    games         integer NOT NULL,           -- against each
    terms         jsonb NOT NULL,             -- the rules and the clock
    coach_in_bots boolean NOT NULL,
    secret        bytea NOT NULL,
    released_at   timestamptz,
    due_at        timestamptz DEFAULT now()   -- when a worker next looks for entries to grade
);

-- Each upload to an assignment, and each later choice of a version for it.
CREATE TABLE entries (
    assignment_id bigint NOT NULL REFERENCES assignments ON DELETE CASCADE,
    user_id       bigint NOT NULL REFERENCES users,  -- who made it, or for whom; it is their team's
    submission_id bigint NOT NULL REFERENCES submissions ON DELETE CASCADE,
    chosen_at     timestamptz NOT NULL,
    by_staff      boolean NOT NULL                   -- then no deadline binds it
);
CREATE INDEX ON entries (assignment_id);
CREATE INDEX ON entries (submission_id);

CREATE TABLE assignment_extensions (
    assignment_id bigint NOT NULL REFERENCES assignments ON DELETE CASCADE,
    user_id       bigint REFERENCES users,
    group_name    text,
    until         timestamptz NOT NULL,
    CHECK ((user_id IS NULL) <> (group_name IS NULL))
);

-- The tournament that grades a version for an assignment, and what came of it.
CREATE TABLE gradings (
    tournament_id bigint PRIMARY KEY REFERENCES tournaments,
    assignment_id bigint NOT NULL REFERENCES assignments ON DELETE CASCADE,
    version_id    bigint NOT NULL REFERENCES versions,
    result        jsonb,  -- null until it has finished
    UNIQUE (assignment_id, version_id)
);

-- Each person as they were when their deadline passed, so that later teams change no mark.
CREATE TABLE assignment_authors (
    assignment_id bigint NOT NULL REFERENCES assignments ON DELETE CASCADE,
    user_id       bigint NOT NULL REFERENCES users,
    team          text,
    groups        text[] NOT NULL,
    grading_id    bigint REFERENCES gradings ON DELETE SET NULL,  -- of the entry that counts
    PRIMARY KEY (assignment_id, user_id)
);
CREATE INDEX ON assignment_authors (grading_id);

CREATE TABLE overrides (
    assignment_id bigint NOT NULL REFERENCES assignments ON DELETE CASCADE,
    user_id       bigint NOT NULL REFERENCES users,
    mark          double precision NOT NULL,
    why           text NOT NULL,
    by_id         bigint NOT NULL REFERENCES users,
    PRIMARY KEY (assignment_id, user_id)
);
