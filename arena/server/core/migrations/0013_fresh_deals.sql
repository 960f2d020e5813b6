-- Whether each game has deals of its own. Older trials played each deal from every seat.
ALTER TABLE tournaments ADD fresh_deals boolean NOT NULL DEFAULT false;
