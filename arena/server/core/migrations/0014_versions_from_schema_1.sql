-- These run as the release that stored them ran them. One that was only ever rejected has nothing
-- to keep, and is read in today's way if it is handed in again.
ALTER TABLE versions ADD from_schema_1 boolean NOT NULL DEFAULT false;
UPDATE versions v SET from_schema_1 = true
WHERE (SELECT bool_and(state = 'rejected') FROM submissions WHERE version_id = v.id) IS NOT true;
