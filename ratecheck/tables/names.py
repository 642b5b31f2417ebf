"""What researchers call their columns. Every name here is spelt as `plain` spells it."""

import re
import unicodedata

# The column that each option stands for when it is not given.
USUAL = {
    "n": ("n", "sample size", "n obs", "nobs"),
    "error": ("error",),
    "estimate": ("estimate", "mean estimate"),
    "truth": ("truth", "true value"),
    "rmse": ("rmse",),
    "mse": ("mse", "mise"),
    "mae": ("mae", "mean abs error", "mean absolute error", "mean abs bias"),
    "bias": ("bias",),
    "sd": ("sd", "empse", "emp se", "empirical se"),
    "se": ("se", "std error", "stderr", "standard error"),
    "low": ("low", "lower", "ci low", "ci lower", "conf low", "lower ci"),
    "high": ("high", "upper", "ci high", "ci upper", "conf high", "upper ci"),
    "coverage": ("coverage", "cover", "covered"),
    "replications": ("replications", "reps", "n reps", "nreps", "nrep", "n rep", "nsim", "n sim"),
}
# Headings of a column for each size, such as 400, n=400 or R's X400.
USUAL_TEMPLATES = ("{n}", "n{n}", "x{n}", "error{n}", "error n{n}")
SIZE = r"(\d+(?:[ ,]\d{3})*)(?:e[+ ]?(\d\d?))?"  # 400, 10,000, 1e+05, and R's X1e.05

METHOD = re.compile(r"(method|estimator|learner|algorithm|model)( name)?")
SETTING = re.compile(r"(scenario|setting|condition|dgp|design|case|config|truth)( id)?")
REPLICATION = re.compile(
    r"|unnamed: 0|i|id|index|row|"
    r"(rep|repl|replicate|replication|repetition|run|sim|simulation|dataset|trial|iter|seed)"
    r"( ?(id|no|index|number))?"
)
OUTCOME = re.compile(
    r"\b(cover|converge|reject|signif|status|note|comment|message|warn|fail|error|time|date|"
    r"completed|ram used)"
)
AVERAGED = re.compile(r"\b(mean|avg|average)\b")
MONTE_CARLO_ERROR = ("se", "mcse", "mc se")

_SIZES = {
    "rmse": re.compile(r"\b(rmi?se|rmspe|rms|root|sqrt)(?![a-z])"),
    "mse": re.compile(r"\b(a?mi?se|i?mse|ise|mspe|sq|sqerr(or)?|squared?)(?![a-z])|\^2|²"),
    "mae": re.compile(r"\b(mae|mad|(mean|avg|average) abs(olute)?|risk)\b"),
}


def plain(name: str) -> str:
    """Spell a name so that `Sample size` is `sample_size` and R's `sample.size`."""
    return re.sub(r"[\s._=]+", " ", unicodedata.normalize("NFC", name).casefold()).strip(" '#")


def measure_in(name: str) -> str:
    """Return the measure that a name suggests.

    Examples
    --------
    >>> [measure_in(name) for name in ("root_mse", "Squared error", "mean_abs_bias", "ols")]
    ['rmse', 'mse', 'mae', 'error']
    """
    return next((size for size, words in _SIZES.items() if words.search(plain(name))), "error")
