-- A person's way into the site: a link that works once, and then the password chosen with it.
CREATE TABLE passwords (
    user_id       bigint PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    link_hash     bytea UNIQUE,
    password_hash text,
    CHECK ((link_hash IS NULL) <> (password_hash IS NULL))
);
-- Links and cookies used to hold the API token. Each now serves as its owner's one link.
INSERT INTO passwords (user_id, link_hash)
SELECT id, token_hash FROM users WHERE token_hash IS NOT NULL;

-- The browsers in which a person has signed in.
CREATE TABLE sessions (
    user_id      bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    browser      text NOT NULL,  -- a hash of the browser's own cookie
    session_hash bytea UNIQUE,   -- null once signed out
    started_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (user_id, browser)
);

CREATE TABLE password_attempts (
    source_hash bytea PRIMARY KEY,  -- of whose password was tried, and from where
    attempts    integer NOT NULL DEFAULT 1,
    first_at    timestamptz NOT NULL DEFAULT now()
);

-- What was typed in the editor and not yet handed in.
CREATE TABLE editor_drafts (
    user_id    bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    version_id bigint REFERENCES versions ON DELETE CASCADE,  -- begun from; null for the starter
    code       bytea NOT NULL
);
CREATE UNIQUE INDEX ON editor_drafts (user_id, coalesce(version_id, 0));

ALTER TABLE sent_forms DROP COLUMN outcome;
