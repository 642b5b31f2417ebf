"""The average effect of a treatment that was not assigned at random."""
