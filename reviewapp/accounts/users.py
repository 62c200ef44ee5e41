"""Creating and finding users."""

from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.utils.http import urlsafe_base64_encode

from reviewapp.accounts.models import User
from reviewapp.core.errors import BadInput, NotFound
from reviewapp.core.text import shown


def find_user(name: str) -> User:
    user = User.objects.filter(username__iexact=name).first()
    if user is None:
        raise NotFound(f"there is no user {shown(name)}; add one with `reviewapp user add`")
    return user


def ensure_user(name: str, password: str | None = None) -> User:
    """Without a password, a new user cannot sign in until they follow their set-password link."""
    user = User.objects.filter(username__iexact=name).first()
    if user is None:
        user = User(username=User.normalize_username(name))
        user.set_unusable_password()
        try:
            user.full_clean()
        except ValidationError as error:
            raise BadInput(f"the name {shown(name)} must be 1 to 150 letters, digits or @ . + - _") from error
    if password is not None:
        if not password:
            raise BadInput("the password is empty")
        user.set_password(password)
    user.save()
    return user


def set_password_path(user: User) -> str:
    """Works once, for three days."""
    encoded_id = urlsafe_base64_encode(str(user.pk).encode())
    return f"/accounts/password/{encoded_id}/{default_token_generator.make_token(user)}/"
