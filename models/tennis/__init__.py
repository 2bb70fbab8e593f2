"""Tennis, for the ATP and the WTA."""
