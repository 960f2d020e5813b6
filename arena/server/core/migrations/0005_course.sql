ALTER TABLE users
    ADD student_id     text UNIQUE DEFERRABLE,  -- only the organiser sees it
    ADD group_name     text,                    -- spelled alike for all of a group
    ADD extended_until timestamptz,
    ADD erased         boolean NOT NULL DEFAULT false;  -- a placeholder that owns old games

CREATE TABLE group_extensions (
    group_name     text PRIMARY KEY,
    extended_until timestamptz NOT NULL
);
