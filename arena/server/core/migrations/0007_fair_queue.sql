-- The bot for which a trial or a placement is played. Slots are shared among their owners.
ALTER TABLE tournaments ADD bot_id bigint REFERENCES bots;
UPDATE tournaments t SET bot_id = v.bot_id FROM entrants e JOIN versions v ON v.id = e.version_id
WHERE e.tournament_id = t.id AND e.position = 0 AND t.kind <> 'named';

-- How long a version thought in its trial. It decides the size of its placement's matches.
ALTER TABLE versions ADD seconds_per_move double precision NOT NULL DEFAULT 0;
UPDATE versions v SET seconds_per_move = (m.summary->'seconds'->>0)::float
                                         / greatest((m.summary->'decisions'->>0)::integer, 1)
FROM submissions s JOIN matches m ON m.tournament_id = s.trial_id
WHERE s.version_id = v.id AND m.summary IS NOT NULL;

CREATE INDEX ON tournaments (ladder_key) INCLUDE (games_played) WHERE ladder_key IS NOT NULL;
CREATE INDEX ON submissions (arrived_at) WHERE state = 'pending';
