-- A tournament keeps the setting that it began with, so that no change costs a bot its games.
ALTER TABLE tournaments ADD coach_in_bots boolean NOT NULL DEFAULT false;
UPDATE tournaments SET coach_in_bots = true WHERE entries_until IS NULL;

-- Whether a version can play without the coach's networks. Until now every bot could read them.
ALTER TABLE versions ADD coach text NOT NULL DEFAULT 'unused'
    CHECK (coach IN ('unused', 'unknown', 'checking', 'needed'));
UPDATE versions v SET coach = 'unknown' FROM bots b JOIN users u ON u.id = b.owner_id
WHERE b.id = v.bot_id AND b.kind = 'hosted' AND u.role = 'participant';

ALTER TABLE workers ADD open_channels jsonb;
