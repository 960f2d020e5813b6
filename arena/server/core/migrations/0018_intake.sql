-- What each web server has received. Its uploads are noted together, however many come at once.
DROP TABLE arrivals;
CREATE TABLE arrivals (
    server      text PRIMARY KEY,
    heard_until timestamptz NOT NULL,    -- no upload that arrived before this is still unread
    times       timestamptz[] NOT NULL,  -- of uploads that are whole, and are not submissions yet
    seen_at     timestamptz NOT NULL
);

ALTER TABLE workers ADD full_disk text;  -- a folder that it needs, and that has no room
