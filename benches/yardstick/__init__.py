"""Measures tilescroll and its peers from outside, as a user's terminal sees them. It runs on Linux."""
