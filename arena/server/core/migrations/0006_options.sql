-- What the organiser chose for a named tournament.
ALTER TABLE tournaments
    ADD format         text NOT NULL DEFAULT 'round-robin',
    ADD swiss_stages   integer,  -- null for as many as find one leader
    ADD playoff        integer,
    ADD same_deals     boolean NOT NULL DEFAULT false,
    ADD private        boolean NOT NULL DEFAULT false,
    ADD group_name     text,
    ADD at_closing     boolean NOT NULL DEFAULT false,  -- entries_until follows the deadlines
    ADD named_bots     bigint[] NOT NULL DEFAULT '{}',
    ADD named_versions bigint[] NOT NULL DEFAULT '{}';  -- for each of those; null for its active one

-- On the same deals: the number of the match whose decks and seeds this one has.
ALTER TABLE matches ADD deals_of integer;
