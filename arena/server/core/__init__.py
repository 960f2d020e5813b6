"""What every feature stands on: PostgreSQL, migrations, locks, Redis, errors and the config."""
