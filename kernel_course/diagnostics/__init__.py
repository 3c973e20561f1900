"""Measurements of a fitted machine: how stable it is, and what can be certified of it."""

from kernel_course.diagnostics.certificates.certify import certify
from kernel_course.diagnostics.certificates.table import Certificate, Certificates
from kernel_course.diagnostics.concordance import concordance
from kernel_course.diagnostics.intervals import Interval, bootstrap_interval
from kernel_course.diagnostics.stability import MeasuredStability, measure_stability

__all__ = [
    "Certificate",
    "Certificates",
    "Interval",
    "MeasuredStability",
    "bootstrap_interval",
    "certify",
    "concordance",
    "measure_stability",
]
