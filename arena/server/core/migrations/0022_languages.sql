-- The languages that the organiser has added. Workers fetch the toolchains that they lack.
CREATE TABLE languages (
    name text PRIMARY KEY,
    asked_at timestamptz NOT NULL DEFAULT now(),
    news jsonb,  -- the last word of a worker that is fetching it
    failed boolean NOT NULL DEFAULT false
);
