"""Bearer tokens. Browser sessions do not reach the API."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from reviewapp.accounts.models import User
from reviewapp.accounts.tokens import token_owner


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        user = token_owner(secret.strip())
        if user is None:
            raise AuthenticationFailed("this token is not valid")
        return user, None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class _BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerToken
    name = "bearer"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
