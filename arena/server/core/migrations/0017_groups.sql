ALTER TABLE users
    ADD groups text[] NOT NULL DEFAULT '{}',  -- each spelled alike for all who are in it
    ADD email  text,
    ADD team   text;                          -- spelled alike for all of a team

UPDATE users SET groups = ARRAY[group_name] WHERE group_name IS NOT NULL;
ALTER TABLE users DROP group_name;
