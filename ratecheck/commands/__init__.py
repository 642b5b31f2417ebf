"""One module for each subcommand of `ratecheck`."""
