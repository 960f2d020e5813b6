"""Game records: writing them, reading them from files, playing them again, and checking them."""
