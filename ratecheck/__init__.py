"""Check by simulation that an estimator's error falls as theory says.

Names are imported on first use, because pytest loads this package in every run.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ratecheck.checks.baselines import RiskBaseline as RiskBaseline
    from ratecheck.checks.comparisons import compare as compare
    from ratecheck.checks.coverage import assert_coverage as assert_coverage
    from ratecheck.checks.coverage import check_coverage as check_coverage
    from ratecheck.checks.judging import judge as judge
    from ratecheck.checks.limits import assert_limit as assert_limit
    from ratecheck.checks.limits import check_limit as check_limit
    from ratecheck.checks.properties.checking import check_properties as check_properties
    from ratecheck.checks.properties.checking import (
        parametrize_with_properties as parametrize_with_properties,
    )
    from ratecheck.checks.rates import assert_rate as assert_rate
    from ratecheck.checks.rates import check_rate as check_rate
    from ratecheck.checks.size import assert_size as assert_size
    from ratecheck.checks.size import check_size as check_size
    from ratecheck.journal import last_verdict as last_verdict
    from ratecheck.problems.custom import Problem as Problem
    from ratecheck.problems.densities.model import Density as Density
    from ratecheck.problems.densities.strategies import densities as densities
    from ratecheck.problems.regression.families import worst_case as worst_case
    from ratecheck.problems.regression.model import Model as Model
    from ratecheck.problems.regression.strategies import design_shapes as design_shapes
    from ratecheck.problems.regression.strategies import models as models
    from ratecheck.problems.regression.strategies import moduli as moduli
    from ratecheck.problems.treatments.model import Treatment as Treatment
    from ratecheck.problems.treatments.strategies import treatments as treatments
    from ratecheck.protocol import BadProblem as BadProblem
    from ratecheck.protocol import Sample as Sample
    from ratecheck.reports.baseline import BaselineVerdict as BaselineVerdict
    from ratecheck.reports.comparison import Comparison as Comparison
    from ratecheck.reports.coverage import CoverageVerdict as CoverageVerdict
    from ratecheck.reports.limit import LimitVerdict as LimitVerdict
    from ratecheck.reports.properties import PropertyVerdict as PropertyVerdict
    from ratecheck.reports.result import Result as Result
    from ratecheck.reports.size import SizeVerdict as SizeVerdict
    from ratecheck.reports.verdict import Verdict as Verdict
    from ratecheck.tables.judging import judge_table as judge_table
    from ratecheck.tables.measuring import measure_table as measure_table
    from ratecheck.tables.reading import read_table as read_table

_HOMES = {
    "BaselineVerdict": "reports.baseline",
    "CoverageVerdict": "reports.coverage",
    "PropertyVerdict": "reports.properties",
    "Comparison": "reports.comparison",
    "LimitVerdict": "reports.limit",
    "SizeVerdict": "reports.size",
    "Result": "reports.result",
    "Problem": "problems.custom",
    "Sample": "protocol",
    "BadProblem": "protocol",
    "Model": "problems.regression.model",
    "Density": "problems.densities.model",
    "densities": "problems.densities.strategies",
    "Treatment": "problems.treatments.model",
    "treatments": "problems.treatments.strategies",
    "RiskBaseline": "checks.baselines",
    "Verdict": "reports.verdict",
    "assert_coverage": "checks.coverage",
    "assert_rate": "checks.rates",
    "check_coverage": "checks.coverage",
    "check_properties": "checks.properties.checking",
    "check_rate": "checks.rates",
    "assert_limit": "checks.limits",
    "assert_size": "checks.size",
    "check_limit": "checks.limits",
    "check_size": "checks.size",
    "compare": "checks.comparisons",
    "design_shapes": "problems.regression.strategies",
    "judge": "checks.judging",
    "last_verdict": "journal",
    "models": "problems.regression.strategies",
    "moduli": "problems.regression.strategies",
    "judge_table": "tables.judging",
    "measure_table": "tables.measuring",
    "read_table": "tables.reading",
    "parametrize_with_properties": "checks.properties.checking",
    "worst_case": "problems.regression.families",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ratecheck' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"ratecheck.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
