"""What a client is sent. A field beyond the protocol's own is left out unless it has something to say."""

from collections.abc import Sequence
from typing import Any

import msgspec

from turnhall.engine.result import Result
from turnhall.games.werewolf.cards import RoleName
from turnhall.games.werewolf.operations import Action, Positions
from turnhall.games.werewolf.views import Reveal, WerewolfView
from turnhall.protocol.replies import RoomState
from turnhall.room.names import IsTaken, distinct_names

WIRE_NAMES: dict[RoleName, str] = {
    "doppelganger": "化身幽灵",
    "werewolf": "狼人",
    "minion": "爪牙",
    "mason": "守夜人",
    "seer": "预言家",
    "robber": "强盗",
    "witch": "女巫",
    "troublemaker": "捣蛋鬼",
    "drunk": "酒鬼",
    "insomniac": "失眠者",
    "villager": "村民",
    "tanner": "皮匠",
    "hunter": "猎人",
}

_encode = msgspec.json.Encoder().encode


def confirm_enter(is_host: bool, token: str) -> bytes:
    return _encode({"type": "CONFIRM_ENTER", "isHost": is_host, "token": token})


def wire_names(room: RoomState, is_taken: IsTaken) -> dict[str, str]:
    """Return distinct names by player id, also for those in the room's match who have since left."""
    names = {member.id: member.name for member in room.members}
    for player in room.match.players if room.match else ():
        names.setdefault(player.id, player.name)
    return distinct_names(names, is_taken)


def lobby(room: RoomState, names: dict[str, str]) -> bytes:
    players = [
        {
            "name": names[member.id],
            "ready": member.ready or member.id == room.host,
            "isHost": member.id == room.host,
        }
        for member in room.members
    ]
    return _encode({"type": "LOBBY", "players": players})


def game_start(names: Sequence[str], seat: int, view: WerewolfView) -> bytes:
    assert view.dealt is not None
    frame = {
        "type": "GAME_START",
        "players": [{"name": name} for name in names],
        "myInfo": {"index": seat, "role": WIRE_NAMES[view.dealt]},
        "deck": view.deck,
    }
    return _encode(frame | _if_any(warnings=view.warnings))


def action_start(turn: int, role: RoleName, options: Sequence[Positions], ms: int) -> bytes:
    return _encode(
        {"type": "ACTION_START", "turn": turn, "role": WIRE_NAMES[role], "options": options, "ms": ms}
    )


def action_info(action: Action) -> list[bytes]:
    """Return no frame for a blind swap or a pass, but one for meeting nobody or for a choice by the clock."""
    chosen = action.targets if action.timed_out else []
    if not (action.seen or chosen or action.kind == "meet"):
        return []
    return [_encode({"type": "ACTION_INFO", "cards": _cards(action)} | _if_any(chosen=chosen))]


def action_end(turn: int) -> bytes:
    return _encode({"type": "ACTION_END", "turn": turn})


def night_end(ms: int) -> bytes:
    return _encode({"type": "NIGHT_END", "ms": ms})


def game_result(names: Sequence[str], reveal: Reveal, result: Result) -> bytes:
    players = [
        {
            "name": name,
            "dealt": WIRE_NAMES[reveal.dealt[seat]],
            "final": WIRE_NAMES[reveal.final[seat]],
            "vote": reveal.votes[seat],
            "dead": seat in reveal.dead,
            "won": seat in reveal.winners,
        }
        for seat, name in enumerate(names)
    ]
    frame = {
        "type": "GAME_RESULT",
        "players": players,
        "centre": [WIRE_NAMES[role] for role in reveal.centre],
        "history": [_history_entry(action) for action in reveal.history],
    }
    extras = _if_any(
        copied=reveal.copied and WIRE_NAMES[reveal.copied],
        shots=[{"index": seat, "target": shot} for seat, shot in enumerate(reveal.shots) if shot is not None],
        ending=result.ending != "played" and result.ending,
    )
    return _encode(frame | extras)


def error(code: str, message: str) -> bytes:
    return _encode({"type": "ERROR", "code": code, "message": message})


def _history_entry(action: Action) -> dict[str, Any]:
    return {
        "turn": action.step,
        "index": action.seat,
        "role": WIRE_NAMES[action.role],
        "action": action.kind,
        "selectedIndexes": action.targets,
        "cards": _cards(action),
        "swapped": action.swapped,
        "timedOut": action.timed_out,
    }


def _cards(action: Action) -> list[dict[str, Any]]:
    return [{"index": card.position, "role": WIRE_NAMES[card.role]} for card in action.seen]


def _if_any(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
