-- The first release had no cap on a bot's packages, so its versions keep room for theirs.
ALTER TABLE versions ADD packages_mb integer;  -- null for the config's
UPDATE versions SET packages_mb = 20000 WHERE from_schema_1;
ALTER TABLE versions DROP from_schema_1;
