"""Objects that kernels can take: a few arrays and numbers, and methods that are inlined.

One kernel written against an interface is compiled once for each class that it meets, so it runs
as fast as if it had been written for that class alone.
"""

import dataclasses
import inspect
from collections.abc import Hashable
from functools import cache
from typing import Any, Self, dataclass_transform
from weakref import WeakKeyDictionary

import numpy as np
from numba import typeof
from numba.core import cgutils, types
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

from equisel.numerics.jit import inlined
from equisel.numerics.kernel_cache import is_own
from equisel.numerics.outside_data import readings, require_unchanged


@dataclass_transform(frozen_default=True, eq_default=False)
class Record:
    """A frozen dataclass whose methods run in kernels as well as in Python.

    Fields are arrays, numbers or other records; what changes lives in an array. Methods take
    positional arguments only, allocate nothing, and call an inherited method by `self`, not by
    `super()`. Records are built in Python, never inside a kernel.
    """

    def __init_subclass__(cls) -> None:
        made: Any = dataclasses.dataclass(frozen=True, eq=False, repr=False)(cls)
        made._field_names = [field.name for field in dataclasses.fields(made)]
        _register_methods(cls)

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        if not is_own(cls.__module__):
            # Compiled methods keep the globals that they first met.
            first = _FIRST_READINGS.setdefault(cls, readings(cls))
            remedy = "was first used. Make it a field, or define the class again"
            require_unchanged(cls, first, remedy)
        return super().__new__(cls)


_FIRST_READINGS: WeakKeyDictionary[type, dict[str, bytes]] = WeakKeyDictionary()
_register = cache(inlined)


def _register_methods(cls: type) -> None:
    for base in cls.__mro__:
        for name, member in vars(base).items():
            if inspect.isfunction(member) and not name.startswith("__"):
                _register(member)


class RecordType(types.Type):
    def __init__(self, cls: type, fields: dict[str, types.Type]) -> None:
        self.instance_class = cls
        self.fields = fields
        self.types = tuple(fields.values())
        # A notebook may define a class again under the same name.
        version = "" if is_own(cls.__module__) else id(cls)
        members = ", ".join(map(str, self.types))
        super().__init__(f"{cls.__module__}.{cls.__qualname__}{version}({members})")


_TYPES: dict[Hashable, RecordType] = {}


@typeof_impl.register(Record)
def _type_of_record(record: Any, context: Any) -> RecordType:
    # Numba's dispatcher looks for this attribute first, which spares later calls the walk.
    if "_numba_type_" not in vars(record):
        names = record._field_names
        values = [getattr(record, name) for name in names]
        key = type(record), *map(_fingerprint, values)
        if key not in _TYPES:
            fields = dict(zip(names, map(typeof, values), strict=True))
            _TYPES[key] = RecordType(type(record), fields)
        vars(record)["_numba_type_"] = _TYPES[key]
    return vars(record)["_numba_type_"]


def _fingerprint(value: Any) -> Hashable:
    """What decides a field's type. Typing its arrays would take longer than a small job does."""
    if type(value) is np.ndarray:
        return value.dtype, value.ndim, value.flags.num
    if type(value) in (bool, float):
        return type(value).__name__
    return id(_type_of_record(value, None)) if isinstance(value, Record) else typeof(value)


@register_model(RecordType)
class _RecordModel(models.StructModel):
    def __init__(self, manager: Any, record: RecordType) -> None:
        super().__init__(manager, record, list(record.fields.items()))


@unbox(RecordType)
def _unbox_record(record: RecordType, source: Any, context: Any) -> NativeValue:
    values = []
    failed = cgutils.false_bit
    for name, field in record.fields.items():
        member = context.pyapi.object_getattr_string(source, name)
        native = context.unbox(field, member)
        context.pyapi.decref(member)
        values.append(native.value)
        failed = context.builder.or_(failed, native.is_error)
    layout = context.context.get_value_type(record)
    struct = layout(None)
    for position, value in enumerate(values):
        struct = context.builder.insert_value(struct, value, position)
    return NativeValue(struct, is_error=failed)


class _MethodType(types.BoundFunction):
    """`record.method(x)` is the inlined function `method(record, x)`."""

    def __init__(self, function: types.Function, record: RecordType) -> None:
        self.function = function
        template = type("Method", (AbstractTemplate,), {"key": function.typing_key})
        super().__init__(template, record)

    @property
    def key(self) -> Any:
        return self.function, self.this

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        signature = self.function.get_call_type(context, (self.this, *arguments), keywords)
        return signature.as_method()

    def get_impl_key(self, signature: Any) -> Any:
        return self.function.get_impl_key(signature)


register_model(_MethodType)(lambda manager, method: manager[method.this])


@infer_getattr
class _RecordMembers(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        method = getattr(record.instance_class, name, None)
        if name in record.fields or not inspect.isfunction(method):
            return record.fields.get(name)
        if not is_own(record.instance_class.__module__):
            # A class that arrives by value, from a script, gets its methods after it is defined.
            _register_methods(record.instance_class)
            self.context.refresh()
        return _MethodType(self.context.resolve_value_type(method), record)


@lower_getattr_generic(RecordType)
def _read_field(context: Any, builder: Any, record: RecordType, value: Any, name: str) -> Any:
    member = builder.extract_value(value, list(record.fields).index(name))
    return impl_ret_borrowed(context, builder, record.fields[name], member)
