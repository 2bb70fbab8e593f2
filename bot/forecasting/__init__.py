"""Training, keeping and reloading models and player state."""
