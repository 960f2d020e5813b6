-- Each version's moves in the fixed positions of a set of rules, by which play is compared.
CREATE TABLE answers (
    version_id bigint NOT NULL REFERENCES versions ON DELETE CASCADE,
    rules jsonb NOT NULL,
    move_time double precision NOT NULL,
    bank double precision NOT NULL,
    coach_in_bots boolean NOT NULL,
    awaited boolean NOT NULL,
    attempts integer NOT NULL DEFAULT 0,
    due_at timestamptz NOT NULL DEFAULT now(),
    moves bytea,  -- null until a worker has asked
    PRIMARY KEY (version_id, rules)
);
CREATE INDEX answers_due ON answers (due_at) WHERE moves IS NULL;
