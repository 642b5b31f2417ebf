"""The sequential procedure for a rate."""
