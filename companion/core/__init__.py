"""What every other part stands on: config, clock, database, messages, secrets and fixed texts."""
