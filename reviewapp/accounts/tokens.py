"""API tokens, and the demo's sign-in links, which carry one."""

import hashlib
import secrets

from reviewapp.accounts.models import Token, User


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(user: User) -> str:
    secret = "rva_" + secrets.token_urlsafe(32)
    Token.objects.create(user=user, digest=_digest(secret))
    return secret


def token_owner(secret: str) -> User | None:
    return User.objects.filter(tokens__digest=_digest(secret), is_active=True).first()
