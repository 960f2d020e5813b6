-- The site's forms that were sent lately, so that sending one again repeats nothing.
CREATE TABLE sent_forms (
    receipt_hash bytea PRIMARY KEY,
    outcome      bytea,  -- null until it is known; encrypted with a key that only the sender has
    sent_at      timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON sent_forms (sent_at);
