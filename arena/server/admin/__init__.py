"""Looking after the arena: health, settings, storage, backup and erasure."""
