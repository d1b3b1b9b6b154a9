"""Writes the JavaScript client's protocol.d.ts from the server's own structs."""

import ast
import inspect
import textwrap
from itertools import pairwise
from typing import get_args

from msgspec import inspect as types

from turnhall.contest.model import Format, Status
from turnhall.engine.errors import Code
from turnhall.engine.result import Ending
from turnhall.engine.updates import Out, ShownForm
from turnhall.protocol import replies, requests, tournament_terms

HEAD = """\
// The native protocol's messages. `make golden` writes this file from the server's structs.

// biome-ignore lint/suspicious/noExplicitAny: JSON whose shape only a game knows
export type Json = any;

/** The shapes of one game. Give your own to `connect`, to have its views and moves checked. */
export interface Game {
  view: Json;
  move: Json;
  event: Json;
}
"""
NAMED_CHOICES = {
    "Code": tuple(Code),
    "Action": get_args(replies.Action),
    "RoomStatus": get_args(replies.RoomStatus),
    "Parting": get_args(replies.Parting),
    "Out": get_args(Out),
    "Ending": get_args(Ending),
    "TournamentAction": get_args(tournament_terms.Action),
    "TournamentFormat": get_args(Format),
    "TournamentStatus": get_args(Status),
    "PairingStage": get_args(replies.PairingStage),
    "Stage": get_args(replies.Stage),
}
OF_A_GAME = {
    "Update.view": 'G["view"]',
    "Update.events": 'G["event"][]',
    "Update.prompt": "OpenPrompt<G>",
    "Update.optional": "ShownOptional<G>",
    "OpenPrompt.moves": 'G["move"][]',
    "OpenPrompt.forms": "ShownForm[]",
    "ShownOptional.moves": 'G["move"][]',
}
"""The fields that the server holds as encoded JSON, and those that lead to them."""
GENERIC = {field.partition(".")[0] for field in OF_A_GAME}
ALWAYS_SENT = {"RoomState.status"}
PLAIN = {
    types.AnyType: "Json",
    types.BoolType: "boolean",
    types.FloatType: "number",
    types.IntType: "number",
    types.NoneType: "null",
    types.StrType: "string",
}


def protocol_types():
    parts, written = [HEAD], set()
    for name, choices in NAMED_CHOICES.items():
        union = textwrap.fill(" | ".join(f'"{choice}"' for choice in choices), 106, subsequent_indent="  ")
        parts.append(f"export type {name} =\n  {union};\n")
    for name, union, sent in (("Requests", requests.NativeRequest, False), ("Replies", replies.Reply, True)):
        messages = types.type_info(union).types
        rows = [f"  {one.tag}: {_name(one)}{'<G>' * (_name(one) in GENERIC)};\n" for one in messages]
        parts.append(f"/** By `type`. */\nexport interface {name}{_parameter(sent)} {{\n{''.join(rows)}}}\n")
        structs = [*messages, *[types.type_info(ShownForm)] * sent]
        for struct in structs:  # It grows by those that their fields name.
            if struct.cls not in written:
                written.add(struct.cls)
                parts.append(_interface(struct, sent, structs))
    parts.append("export type Reply<G extends Game = Game> = Replies<G>[keyof Replies];\n")
    return "\n".join(parts)


def _parameter(is_generic):
    return "<G extends Game = Game>" if is_generic else ""


def _name(struct):
    name = struct.cls.__name__
    if struct.cls is replies.Error:
        return "ErrorReply"
    return f"{name}Request" if struct.cls.__module__ == requests.__name__ else name


def _interface(struct, sent, structs):
    """The server leaves out what has its default, so a field that it sends is never null by default."""
    name, comments = _name(struct), _field_comments(struct.cls)
    lines = [*_comment(struct.cls.__doc__, ""), f"export interface {name}{_parameter(name in GENERIC)} {{"]
    if struct.tag:
        lines.append(f'  type: "{struct.tag}";')
    for field in struct.fields:
        key = f"{name}.{field.name}"
        optional = not field.required and (not sent or struct.cls.__struct_config__.omit_defaults)
        text = _type(field.type, structs) if key not in OF_A_GAME else OF_A_GAME[key]
        if key in OF_A_GAME and isinstance(field.type, types.UnionType):
            _type(field.type, structs)
        if sent and optional and field.default is None:
            text = text.removesuffix(" | null")
        mark = "?" if optional and key not in ALWAYS_SENT else ""
        lines += [*_comment(comments.get(field.name), "  "), f"  {field.encode_name}{mark}: {text};"]
    return "\n".join([*lines, "}\n"])


def _type(kind, structs):
    match kind:
        case types.Metadata():
            return _type(kind.type, structs)
        case types.StructType():
            structs.append(kind)
            return _name(kind)
        case types.UnionType():
            return " | ".join(dict.fromkeys(_type(one, structs) for one in kind.types))
        case types.CollectionType():
            item = _type(kind.item_type, structs)
            return f"({item})[]" if "|" in item else f"{item}[]"
        case types.DictType():
            return f"Record<string, {_type(kind.value_type, structs)}>"
        case types.LiteralType() | types.EnumType():
            values = set(kind.values if isinstance(kind, types.LiteralType) else kind.cls)
            names = [name for name, choices in NAMED_CHOICES.items() if set(choices) == values]
            return names[0] if names else " | ".join(f'"{value}"' for value in sorted(values))
    return PLAIN[type(kind)]


def _field_comments(cls):
    body = ast.parse(inspect.getsource(cls)).body[0].body
    return {
        field.target.id: after.value.value
        for field, after in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def _comment(text, indent):
    lines = textwrap.wrap(" ".join((text or "").split()), 100)
    if len(lines) < 2:
        return [f"{indent}/** {line} */" for line in lines]
    return [f"{indent}/**", *(f"{indent} * {line}" for line in lines), f"{indent} */"]
