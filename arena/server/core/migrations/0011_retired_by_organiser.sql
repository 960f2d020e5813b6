-- After the deadline, an owner cannot bring back a bot that the organiser has retired.
ALTER TABLE activations ADD by_organiser boolean NOT NULL DEFAULT false;
