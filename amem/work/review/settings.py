"""The settings of review."""

from amem.base.settings import Setting

REVIEW_AUTO_ACCEPT: Setting[list[str]] = Setting(
    "review.auto_accept",
    [],
    "Kinds that agents store without review.",
    "a list among finding, decision, contract and fail (a preference is always reviewed)",
    {"finding", "decision", "contract", "fail"}.issuperset,
)
