"""Agreement, error rates, pass rates and audits, each with its n and interval. The inputs are pandas frames."""

from reviewapp.core.scale import Scale
from reviewapp.core.stats.audits import audit_plan, audit_result, drift, escape_bound, recommended_audit, smallest_audit
from reviewapp.core.stats.comparisons import corrected_difference, paired_difference
from reviewapp.core.stats.figure import Figure
from reviewapp.core.stats.graders import error_rates, grader_quality
from reviewapp.core.stats.pass_rates import corrected_pass_rate, projected_pass_rate
from reviewapp.core.stats.rates import rate
from reviewapp.core.stats.reviewers import reviewer_agreement, reviewer_profiles, weighted_agreement
from reviewapp.core.stats.shares import category_shares
from reviewapp.core.stats.thresholds import threshold_curve

__all__ = [
    "Figure",
    "Scale",
    "audit_plan",
    "audit_result",
    "category_shares",
    "corrected_difference",
    "corrected_pass_rate",
    "drift",
    "error_rates",
    "escape_bound",
    "grader_quality",
    "paired_difference",
    "projected_pass_rate",
    "rate",
    "recommended_audit",
    "reviewer_agreement",
    "reviewer_profiles",
    "smallest_audit",
    "threshold_curve",
    "weighted_agreement",
]
