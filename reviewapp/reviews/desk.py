"""Everything that a reviewer is sent about a seat. The page and the API both show exactly this."""

from typing import Any

from reviewapp.cases.candidates import contents
from reviewapp.core.blinding import blinded_item
from reviewapp.projects.models import ClaimVersion
from reviewapp.reviews.models import Lease


def blinded_seat(lease: Lease, claims: list[ClaimVersion]) -> dict[str, Any]:
    return {
        "seat": lease.public_id,
        "claims": [claim_as_asked(claim) for claim in claims],
        "item": blinded_candidate(lease.seat.candidate_id),
    }


def blinded_candidate(candidate_id: int) -> dict[str, Any]:
    return blinded_item(contents([candidate_id])[candidate_id])


def claim_as_asked(claim: ClaimVersion) -> dict[str, Any]:
    return {name: getattr(claim, name) for name in ("key", *ClaimVersion.ASKED, "passing", "reasons")}
