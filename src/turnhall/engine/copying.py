"""A deep copy that is quick for what games are made of: lists, dicts and structs of plain values."""

import copy
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, force_setattr

_PLAIN = frozenset({type(None), bool, int, float, str, bytes, range})
_all_plain = _PLAIN.issuperset


def copy_state(value: Any, memo: dict[int, Any]) -> Any:
    """Does what `copy.deepcopy` does, and shares its `memo`, so that what was one object stays one."""
    kind = type(value)
    if kind in _PLAIN:
        return value
    if (key := id(value)) in memo:
        return memo[key]
    if kind is list:
        twin = memo[key] = value.copy()
        if not _all_plain(map(type, value)):
            twin[:] = [copy_state(item, memo) for item in value]
    elif kind is dict and _all_plain(map(type, value)):
        twin = memo[key] = value.copy()
        for name, item in value.items():
            if type(item) not in _PLAIN:
                twin[name] = copy_state(item, memo)
    elif isinstance(value, Struct) and not value.__struct_config__.dict:
        fields = astuple(value)
        if value.__struct_config__.frozen and _all_plain(map(type, fields)):
            return value
        twin = memo[key] = copy.copy(value)
        for name, item in zip(value.__struct_fields__, fields, strict=True):
            if type(item) not in _PLAIN:
                force_setattr(twin, name, copy_state(item, memo))
    else:
        twin = copy.deepcopy(value, memo)
    return twin
