-- On the same deals: the slice that a leased match is playing, and the machine that it is on.
ALTER TABLE matches ADD slice integer, ADD machine text;
