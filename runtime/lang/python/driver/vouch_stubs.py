"""The objects that stand in for a collaborator, with a callback for each method."""

from __future__ import annotations

import functools
import inspect
import sys
import types
from typing import Any, Callable

from vouch_awaits import is_awaited
from vouch_classes import is_protocol
from vouch_encode import Opaque
from vouch_interfaces import required_methods
from vouch_state import InputState

Callbacks = dict[str, Callable[..., Any]]


class Stub(Opaque):
    """The names of its attributes are such that they hide no method."""

    def __init__(self, callbacks: Callbacks, state: InputState) -> None:
        self.__callbacks__ = callbacks
        self.__state__ = state

    def __deepcopy__(self, _memo: Any) -> Stub:
        return self


class UntypedStub(Stub):
    """Has whichever methods its keys stand for."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # Python and its libraries try such names on any object
            raise AttributeError(name)
        key = self.__state__.host.match("field", name, "", list(self.__callbacks__))
        callback = callback_of(self, key or name)

        async def async_callback(*args: Any, **keywords: Any) -> Any:
            return callback(*args, **keywords)

        return async_callback if is_awaited(name, sys._getframe(1)) else callback


def callback_of(stub: Stub, name: str) -> Callable[..., Any]:
    if name not in stub.__callbacks__:
        stub.__state__.refuse(f"the stub has no method {name}")
    return stub.__callbacks__[name]


@functools.cache
def stub_class(interface: type) -> type:
    """Returns a class that implements an interface by calling the callbacks that it is made with."""
    attributes = {name: stub_method(name, getattr(interface, name)) for name in required_methods(interface)}
    attributes["__module__"] = __name__
    bases = (Stub,) if is_protocol(interface) else (Stub, interface)
    return types.new_class(interface.__name__, bases, exec_body=lambda namespace: namespace.update(attributes))


def stub_method(name: str, declared: Any) -> Any:
    signature = inspect.signature(declared)

    def method(*args: Any, **keywords: Any) -> Any:
        # The callback gets the arguments in the order of the parameters, however they were passed.
        bound = signature.bind(*args, **keywords)
        bound.apply_defaults()
        return callback_of(bound.args[0], name)(*bound.args[1:], **bound.kwargs)

    return method
