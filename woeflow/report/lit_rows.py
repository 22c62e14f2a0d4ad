"""From the lights of a table's rows to the finding that the summary shows for them."""

from collections.abc import Callable, Sequence

from woeflow._utils.messages import Message, Text, listed
from woeflow.validation.lights import Finding, Status, attention, worst


def finding_for(
    names: Sequence[Text], lights: Sequence[Status | None], wording: Callable[[Message], Message]
) -> list[Finding]:
    """One that names every amber or red row, in the worst of their lights."""
    lit = [name for name, light in zip(names, lights, strict=True) if light in ("amber", "red")]
    return attention(worst(*filter(None, lights)), wording(listed(lit, len(lit))))
