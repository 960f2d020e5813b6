-- So that open pages and shared links follow a bot that is renamed. Any bot may take such a name.
CREATE TABLE former_names (
    name_key text NOT NULL,
    bot_id   bigint NOT NULL REFERENCES bots,
    left_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (name_key, bot_id)
);
