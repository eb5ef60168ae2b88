"""The team's accounts, and the logins and API tokens that stand for them."""

import re
import secrets
import unicodedata
from contextlib import suppress
from datetime import datetime, timedelta
from hashlib import sha256
from typing import NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from thresher.errors import NotFoundError, StaleError, ThresherError
from thresher.library.database import Database
from thresher.library.schema import ACCOUNTS, CREDENTIALS, LONGEST_NAME, ROLES, Role, now

SHORTEST_PASSWORD, _LONGEST_PASSWORD = 8, 1000
TOKEN = re.compile("thr_[0-9a-f]{48}")
_HASHER = PasswordHasher()
_ACCOUNT, _CREDENTIAL = ACCOUNTS.c, CREDENTIALS.c


class Account(NamedTuple):
    name: str
    role: Role
    created_at: datetime


class Token(NamedTuple):
    account: str
    label: str
    created_at: datetime


class Accounts:
    """Only hashes are stored: of passwords by Argon2id, and of logins and tokens, which are random, by SHA-256."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Account]:
        query = select(_ACCOUNT.name, _ACCOUNT.role, _ACCOUNT.created_at).order_by(_ACCOUNT.id)
        with self._database.reading() as connection:
            return [Account(*row) for row in connection.execute(query)]

    def named(self, name: str) -> Account:
        if found := next((it for it in self.all() if name_key(it.name) == name_key(name)), None):
            return found
        raise _no_account(name)

    def add(self, name: str, role: Role, password: str) -> Account:
        name = _checked_text(name)
        values = {"name": name, "name_key": name_key(name), "role": _checked(role), "password_hash": _hash(password)}
        with self._database.writing() as connection:
            if connection.scalar(select(_ACCOUNT.id).where(_is_named(name))):
                raise ThresherError("there is already an account named {name!r}", name=name)
            connection.execute(insert(ACCOUNTS), values)
        return self.named(name)

    def remove(self, name: str) -> None:
        """With its logins and tokens. The history keeps its name."""
        with self._database.writing() as connection:
            _require_another_admin(connection, key := _id_of(connection, name))
            connection.execute(delete(CREDENTIALS).where(_CREDENTIAL.account_id == key))
            connection.execute(delete(ACCOUNTS).where(_ACCOUNT.id == key))

    def set_role(self, name: str, role: Role) -> None:
        with self._database.writing() as connection:
            key = _id_of(connection, name)
            if _checked(role) != "admin":
                _require_another_admin(connection, key)
            connection.execute(update(ACCOUNTS).where(_ACCOUNT.id == key).values(role=role))

    def set_password(self, name: str, password: str) -> None:
        """This ends its logins. Its tokens stay."""
        hashed = _hash(password)
        with self._database.writing() as connection:
            key = _id_of(connection, name)
            connection.execute(update(ACCOUNTS).where(_ACCOUNT.id == key).values(password_hash=hashed))
            connection.execute(delete(CREDENTIALS).where(_CREDENTIAL.account_id == key, _CREDENTIAL.kind == "login"))

    def has_password(self, name: str, password: str) -> bool:
        return self._verified_hash(name, password) is not None

    def log_in(self, name: str, password: str, lifetime: timedelta) -> str | None:
        """The new login's secret, unless the name or the password is wrong."""
        if not (hashed := self._verified_hash(name, password)):
            return None
        with self._database.writing() as connection:
            if not (key := connection.scalar(select(_ACCOUNT.id).where(_ACCOUNT.password_hash == hashed))):
                raise StaleError("the password has just been changed")
            _add_login(connection, secret := secrets.token_urlsafe(32), key, lifetime)
        return secret

    def add_owner_login(self, secret: str, lifetime: timedelta) -> None:
        """For the console's own password, which needs no account."""
        with self._database.writing() as connection:
            _add_login(connection, secret, None, lifetime)

    def log_out(self, secret: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(CREDENTIALS).where(_CREDENTIAL.digest == _digest(secret)))

    def holder_of(self, secret: str, kind: str) -> tuple[str, Role] | None:
        """The name and role behind a `login` or a `token`. The owner has no name."""
        query = select(_ACCOUNT.name, _ACCOUNT.role, _CREDENTIAL.expires_at).select_from(
            CREDENTIALS.outerjoin(ACCOUNTS)
        )
        with self._database.reading() as connection:
            row = connection.execute(
                query.where(_CREDENTIAL.digest == _digest(secret), _CREDENTIAL.kind == kind)
            ).first()
        if row is None or (row.expires_at and row.expires_at <= now()):
            return None
        return row.name or "", row.role or "admin"

    def add_token(self, name: str, label: str) -> str:
        """It has the account's role, and cannot be shown again."""
        token = f"thr_{secrets.token_hex(24)}"
        values = {"digest": _digest(token), "kind": "token", "label": (label := _checked_text(label))}
        with self._database.writing() as connection:
            if connection.scalar(select(_CREDENTIAL.id).where(_is_token(connection, name, label))):
                raise ThresherError("{name} already has a token labelled {label!r}", name=name, label=label)
            connection.execute(insert(CREDENTIALS), values | {"account_id": _id_of(connection, name)})
        return token

    def tokens(self) -> list[Token]:
        query = select(_ACCOUNT.name, _CREDENTIAL.label, _CREDENTIAL.created_at)
        query = query.join_from(CREDENTIALS, ACCOUNTS).where(_CREDENTIAL.kind == "token").order_by(_CREDENTIAL.id)
        with self._database.reading() as connection:
            return [Token(*row) for row in connection.execute(query)]

    def revoke(self, name: str, label: str) -> None:
        with self._database.writing() as connection:
            if not connection.execute(delete(CREDENTIALS).where(_is_token(connection, name, label))).rowcount:
                raise NotFoundError("{name} has no token labelled {label!r}", name=name, label=label[:LONGEST_NAME])

    def _verified_hash(self, name: str, password: str) -> str | None:
        with self._database.reading() as connection:
            hashed: str | None = connection.scalar(select(_ACCOUNT.password_hash).where(_is_named(name)))
        if hashed is None:
            _HASHER.hash("")  # so that the time taken does not tell which names exist
            return None
        with suppress(VerificationError, InvalidHashError):
            _HASHER.verify(hashed, _password_bytes(password))
            return hashed
        return None


def name_key(name: str) -> str:
    """Case, width and spacing do not tell two names apart."""
    return _digest(" ".join(unicodedata.normalize("NFKC", name).casefold().split()))


def _is_named(name: str) -> ColumnElement[bool]:
    return _ACCOUNT.name_key == name_key(name)


def _is_token(connection: Connection, name: str, label: str) -> ColumnElement[bool]:
    return (_CREDENTIAL.account_id == _id_of(connection, name)) & (_CREDENTIAL.label == label.replace("\0", ""))


def _id_of(connection: Connection, name: str) -> int:
    if (key := connection.scalar(select(_ACCOUNT.id).where(_is_named(name)))) is None:
        raise _no_account(name)
    return int(key)


def _no_account(name: str) -> NotFoundError:
    return NotFoundError("there is no account named {name!r}", name=name[:LONGEST_NAME])


def _require_another_admin(connection: Connection, key: int) -> None:
    if connection.scalars(select(_ACCOUNT.id).where(_ACCOUNT.role == "admin")).all() == [key]:
        raise ThresherError("this is the last admin: make another first")


def _add_login(connection: Connection, secret: str, account_id: int | None, lifetime: timedelta) -> None:
    connection.execute(delete(CREDENTIALS).where(_CREDENTIAL.expires_at < now()))
    values = {"digest": _digest(secret), "kind": "login", "account_id": account_id, "expires_at": now() + lifetime}
    connection.execute(insert(CREDENTIALS), values)


def _checked(role: Role) -> Role:
    if role not in ROLES:
        raise ThresherError("{name} must be one of {names}", name="role", names=", ".join(ROLES))
    return role


def _checked_text(name: str) -> str:
    name = " ".join(name.split())
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise ThresherError("a name needs from 1 to {most} visible characters", most=LONGEST_NAME)
    return name


def _hash(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= _LONGEST_PASSWORD:
        raise ThresherError(
            "a password needs from {least} to {most:,} characters", least=SHORTEST_PASSWORD, most=_LONGEST_PASSWORD
        )
    return _HASHER.hash(_password_bytes(password))


def _password_bytes(password: str) -> bytes:
    """An input method may type the same letters and signs at full width."""
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


def _digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
