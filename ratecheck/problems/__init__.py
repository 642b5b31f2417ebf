"""The kinds of problem, each of which meets `ratecheck.protocol`."""
