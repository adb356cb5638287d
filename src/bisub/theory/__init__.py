"""Tests of an objective's properties, and the extensions of the paper's section 4.1."""

from bisub.theory.extension import extend, find_extension
from bisub.theory.report import Report, check
from bisub.theory.violations import Counterexample

__all__ = ["Counterexample", "Report", "check", "extend", "find_extension"]
