"""The two ways in which `theory` refuses."""


class FormulaError(ValueError):
    """A formula or argument cannot be read, or is past a stated limit."""


class CannotDerive(ValueError):
    """A problem was read, but has no answer that this package can justify."""
