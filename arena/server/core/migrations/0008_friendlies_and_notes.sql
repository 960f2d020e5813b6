-- Games between a person and a bot.
CREATE TABLE friendlies (
    key        text PRIMARY KEY,  -- its id in addresses, which cannot be guessed
    user_id    bigint REFERENCES users ON DELETE CASCADE,
    browser    text,              -- for a guest: a hash of the browser's cookie
    version_id bigint NOT NULL REFERENCES versions ON DELETE CASCADE,
    rules      jsonb NOT NULL,
    secret     bytea NOT NULL,
    rounds     bytea NOT NULL DEFAULT '',   -- as in games
    faults     jsonb NOT NULL DEFAULT '[]', -- each is seat, kind, round and move
    plays      integer NOT NULL DEFAULT 0,  -- the person's; rounds may hold forced ones beyond
    over       boolean NOT NULL DEFAULT false,
    due_at     timestamptz,                 -- while a bot has a choice to make: when to ask it
    reason     jsonb,                       -- why it could not be asked
    moved_at   timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON friendlies (due_at) WHERE due_at IS NOT NULL;

-- What a bot said of its moves in a game, for its owner and the organiser.
CREATE TABLE notes (
    match_id   bigint NOT NULL,
    game       integer NOT NULL,
    version_id bigint NOT NULL REFERENCES versions ON DELETE CASCADE,
    notes      jsonb NOT NULL,  -- each is seat, round, move and text
    PRIMARY KEY (match_id, game, version_id),
    FOREIGN KEY (match_id, game) REFERENCES games ON DELETE CASCADE
);
