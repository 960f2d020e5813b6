-- What ends an adaptive tournament. It has either, or both.
ALTER TABLE tournaments
    ADD budget  integer,
    ADD minutes double precision;
