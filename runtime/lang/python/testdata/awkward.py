"""Constructs that instrumenting could change. Each public function must give the same with probes and without."""

import asyncio
import contextlib
import enum
import sys
import threading
import traceback

events = []


class Loud:
    """Notes each operation on it. Like an array, it compares to something that is no bool."""

    def __init__(self, name, truth=True):
        self.name = name
        self.truth = truth

    def _note(self, operation):
        events.append(f"{operation} {self.name}")
        return self

    def __bool__(self):
        return self._note("bool").truth

    def __lt__(self, other):
        return self._note("lt")

    def __eq__(self, other):
        return self._note("eq")

    def __add__(self, other):
        return self._note("add")

    def __iadd__(self, other):
        return self._note("iadd")

    def __contains__(self, item):
        return self._note("contains")

    def __getitem__(self, key):
        return self._note("getitem")

    def __setitem__(self, key, item):
        self._note("setitem")

    def __getattr__(self, name):
        self._note("getattr " + name)
        return lambda *args: self._note("call")


def _make(name, truth=True):
    events.append("make " + name)
    return Loud(name, truth)


def _take_events():
    taken = events[:]
    events.clear()
    return taken


def conditions():
    for first in (True, False):
        if _make("a", first) and not _make("b") or _make("c", False):
            events.append("then")
        kept = (_make("d", first) and _make("e")) or _make("f") < 1
        events.append(kept.name if _make("g", first) else "else")
        while _make("h", False) or _make("i", False):
            pass
    return _take_events()


def chains():
    low = Loud("low")
    values = [low < _make("a") < _make("b", False) < _make("c"), low < low < low]
    values.extend(low < _make(name) < low for name in "de")
    values.extend([item for item in [low < _make("f") < low]])
    if _make("g") < (1 < _make("h").truth + 1 < 3) < 5:
        events.append("then")
    return _take_events(), [value.name for value in values]


def operands():
    _make("a")[_make("b")] += _make("c") + 1
    _make("d").truth += 1
    _make("e").startswith(_make("f"))
    found = _make("g") in _make("h")
    same = _make("i") == _make("j")
    return _take_events(), found, same.name


def subclasses_are_not_asked():
    class Table(dict):
        def keys(self):
            events.append("keys")

        __iter__ = __len__ = keys

    class Text(str):
        def __len__(self):
            events.append("len")

    table = Table(a=1)
    return table["a"], "b" in table, Text("a") < "b", _take_events()


def scopes():
    size = 3

    class Shape:
        size = 5
        sides = [n for n in range(size) if n < 4]
        __secret = 1

        def grow(self, by=size + 1):
            self.__secret += by
            return self.__secret * size

    class Square(Shape):
        def grow(self):
            return super().grow() + super().grow(1) > 0 < size

    class Level(enum.Enum):
        LOW = 1 + 1

    return Shape.sides, Square().grow(), _probes_in(Shape), [level.name for level in Level]


def _probes_in(kind):
    return [name for name in kind.__dict__ if "vouch" in name]


def generators():
    def echo():
        total = 0
        while (yield total) < (yield -1) < 9:
            total += yield
        return total

    running = echo()
    sent = [next(running), running.send(1), running.send(2), running.send(3), running.send(4)]
    late = [lambda: n * 2 for n in range(3)]
    return sent, [f() for f in late], [last for n in range(4) if (last := n * n) > 1], last


def coroutines():
    async def numbers():
        for n in range(3):
            yield n

    async def total():
        return [n async for n in numbers() if await asyncio.sleep(0, n) < await asyncio.sleep(0, 2)]

    return asyncio.run(total())


def literals():
    """The docstring stays."""
    width = 5
    return literals.__doc__, f"{width + 1:>{width}}|{width!r}", "%s" % (1,), list({8, 0, 16, 24, 32}), -(2**63)


def shadowed_builtins(len=1, type=2, abs=lambda n: "mine"):
    for n in range(2):
        len += n
    return len, type, abs(1), 10**400 > 1.5, float("nan") < 1


def threads():
    totals = [0] * 4

    def count(slot):
        for n in range(2000):
            totals[slot] += 0 <= n + slot < 1000

    workers = [threading.Thread(target=count, args=(slot,)) for slot in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    return totals


def recursion(depth=900):
    return 0 if depth < 1 else 1 + recursion(depth - 1)


def error_lines():
    lines = []
    for fail in (lambda: 1 < "a", lambda: {}["a"], lambda: None + 1, lambda: "a".find(1)):
        try:
            fail()
        except Exception:
            lines.append([(frame.name, frame.lineno) for frame in traceback.extract_tb(sys.exc_info()[2])])
    return lines


def unbound_operand():
    with contextlib.suppress(NameError):
        _make("a").find(missing)
    with contextlib.suppress(NameError):
        _make("b") < missing
    with contextlib.suppress(NameError):
        missing < _make("c")
    return _take_events()


def error_of_the_language():
    box = [1]
    box[0] += "a"


def error_on_purpose():
    class Strict:
        def __lt__(self, other):
            raise ValueError("no order")

    return Strict() < 1


def error_of_an_assertion(n=1):
    assert n > 0 and n > 1, f"n is {n}"
