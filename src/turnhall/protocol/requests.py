"""What a client may ask of the hall."""

from typing import Annotated, Any

import msgspec

from turnhall import limits
from turnhall.engine.game import snake_case

Ref = int | float | str | None


class _Request(msgspec.Struct, tag_field="type", tag=snake_case, omit_defaults=True, kw_only=True, gc=False):
    ref: Ref = None
    """Comes back in the `error` or `room` that answers this request."""


class Hello(_Request):
    name: str | None = None
    token: str | None = None
    batch: bool = False
    concurrency: Annotated[int, msgspec.Meta(ge=1)] = 1
    history: bool = False


class Create(_Request):
    game: str
    seats: int | None = None
    options: dict[str, Any] | None = None
    name: str | None = None
    password: str | None = None
    private: bool = False
    auto_start: bool = False


class Join(_Request):
    code: str
    password: str | None = None


class Watch(_Request):
    code: str
    password: str | None = None


class Leave(_Request):
    code: str


class Ready(_Request):
    code: str
    ready: bool = True


class AddBot(_Request):
    code: str
    level: str = "strong"


class Kick(_Request):
    code: str
    player: str


class Configure(_Request):
    code: str
    options: dict[str, Any]


class Start(_Request):
    code: str


class Rematch(_Request):
    code: str


class Chat(_Request):
    code: str
    text: str


class Move(_Request):
    match: str
    prompt: int
    move: Any
    note: Annotated[str, msgspec.Meta(max_length=limits.NOTE_CHARACTERS)] | None = None


class Resign(_Request):
    match: str


class Pause(_Request):
    code: str


class Resume(_Request):
    code: str


class Extend(_Request):
    code: str
    seconds: float


class Abort(_Request):
    code: str


MemberRequest = Ready | Rematch
HostRequest = AddBot | Kick | Configure | Start | Pause | Resume | Extend | Abort
Request = Hello | Create | Join | Watch | Leave | Chat | Move | Resign | MemberRequest | HostRequest
