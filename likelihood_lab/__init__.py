"""Maximum likelihood, from one log density."""
