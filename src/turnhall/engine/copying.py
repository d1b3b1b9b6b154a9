"""A deep copy that is quick for what games are made of: lists, dicts, structs and ordinary objects."""

import copy
from collections.abc import Callable
from enum import Enum
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from msgspec import Struct
from msgspec.structs import astuple, fields, force_setattr

_Memo = dict[int, Any]

_PLAIN = (type(None), bool, int, float, str, bytes, range)
_COPY_HOOKS = ("__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__slots__")

_unchanging: set[type] = set(_PLAIN)
"""The types whose values a copy may share. It grows as more of them are met."""
_all_unchanging = _unchanging.issuperset


def copy_state(value: Any, memo: _Memo) -> Any:
    """Does what `copy.deepcopy` does, and shares its `memo`, so that what was one object stays one."""
    kind: type = type(value)
    if kind in _unchanging:
        return value
    if (key := id(value)) in memo:
        return memo[key]
    if kind is not list:
        return _copier_for(kind)(value, memo)
    twin = memo[key] = value.copy()
    if not _all_unchanging(map(type, value)):
        twin[:] = [copy_state(item, memo) for item in value]
    return twin


def copy_attributes(value: Any, twin: Any, memo: _Memo) -> None:
    for name, item in vars(value).items():
        object.__setattr__(twin, name, item if type(item) in _unchanging else copy_state(item, memo))


@cache
def _copier_for(kind: type) -> Callable[[Any, _Memo], Any]:
    if kind is dict:
        return _copy_dict
    if issubclass(kind, Enum) or _is_frozen_and_plain(kind):
        _unchanging.add(kind)
        return lambda value, _: value
    if issubclass(kind, Struct) and not kind.__struct_config__.dict and not hasattr(kind, "__deepcopy__"):
        return _copy_struct
    has_hooks = any(name in vars(base) for base in kind.__mro__[:-1] for name in _COPY_HOOKS)
    is_ordinary = kind.__new__ is object.__new__ and kind.__dictoffset__ and not has_hooks
    return _copy_object if is_ordinary else copy.deepcopy


def _is_frozen_and_plain(kind: type) -> bool:
    if not issubclass(kind, Struct) or not kind.__struct_config__.frozen:
        return False
    try:
        return all(_is_plain(field.type) for field in fields(kind))
    except NameError:  # An annotation names something that only a type checker can see.
        return False


def _is_plain(annotation: Any) -> bool:
    if get_origin(annotation) in (Union, UnionType):
        return all(map(_is_plain, get_args(annotation)))
    return annotation in _PLAIN or get_origin(annotation) is Literal


def _copy_dict(value: dict[Any, Any], memo: _Memo) -> Any:
    if not _all_unchanging(map(type, value)):
        return copy.deepcopy(value, memo)
    twin = memo[id(value)] = value.copy()
    for name, item in value.items():
        if type(item) not in _unchanging:
            twin[name] = copy_state(item, memo)
    return twin


def _copy_struct(value: Struct, memo: _Memo) -> Any:
    twin = memo[id(value)] = copy.copy(value)
    for name, item in zip(value.__struct_fields__, astuple(value), strict=True):
        if type(item) not in _unchanging:
            force_setattr(twin, name, copy_state(item, memo))
    return twin


def _copy_object(value: object, memo: _Memo) -> Any:
    twin = memo[id(value)] = object.__new__(type(value))
    copy_attributes(value, twin, memo)
    return twin
