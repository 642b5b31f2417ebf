"""The checks that users call, each joining models, simulation, verdicts and reports."""
