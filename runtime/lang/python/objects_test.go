package python

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

// call returns a call of a function with some values.
func (r running) call(name string, args ...value.Value) protocol.Input {
	in := r.input(name)
	in.Calls[0].Args = args
	return in
}

// made returns an argument that is the result of a call without arguments.
func (r running) made(name string) value.Value {
	return value.Value{Kind: value.Call, Text: strconv.Itoa(r.input(name).Calls[0].Callable.ID)}
}

func exact(kind value.Kind, text string) value.Value {
	return value.Value{Kind: kind, Text: text}
}

func callback(results ...value.Value) value.Value {
	f := value.OfCallback(-1, results...)
	f.Text = "0"
	return f
}

// A behaviour is an input, and the start of what [result] says of it.
type behaviour struct {
	name string
	in   protocol.Input
	want string
}

func (r running) expect(behaviours []behaviour) {
	r.t.Helper()
	for _, b := range behaviours {
		if got := result(r.run(protocol.NoDetail, b.in)); !strings.HasPrefix(got, b.want) {
			r.t.Errorf("%s: got %.200s, want %s", b.name, got, b.want)
		}
	}
}

const exactFunctions = `
import datetime, decimal, fractions, ipaddress, pathlib, re, typing, urllib.parse, zoneinfo
from dataclasses import dataclass

decimal.getcontext().prec = 5

@dataclass
class Circle:
    radius: int

@dataclass
class Rect:
    width: int
    height: int

def untyped(x): return repr(x)
def money(x: decimal.Decimal): return repr(x)
def ratio(x: fractions.Fraction): return repr(x)
def real(x: float): return repr(x)
def whole(x: int): return repr(x)
def day(x: datetime.date): return repr(x)
def moment(x: datetime.datetime): return x.isoformat()
def wait(x: datetime.timedelta): return repr(x)
def path(x: pathlib.PurePath): return x.name
def pattern(x: re.Pattern): return [x.pattern, bool(x.match("A"))]
def address(x: ipaddress.IPv4Address): return x + 1
def shape(x: typing.Union[Circle, Rect]): return repr(x)
def pairs(x: list[tuple[str, int]]): return repr(x)
def zones(x: list[datetime.tzinfo]): return x
def named(x: zoneinfo.ZoneInfo): return x.key
def fixed(x: datetime.timezone): return x
def clock(x: datetime.time): return x
def link(x: urllib.parse.ParseResult): return x.params
def parse(x): return decimal.Decimal(x)
def third():
    third = str(decimal.Decimal(1) / 3)
    decimal.getcontext().prec = 2
    return third
`

func TestValuesAreConvertedOnlyWithoutLoss(t *testing.T) {
	t.Parallel()
	side := start(t, lang.CallFunctions, texts{"m.py": exactFunctions})
	decimal := func(text string) value.Value { return exact(value.Decimal, text) }
	date := func(text string) value.Value { return exact(value.Date, text) }
	size := value.Value{Kind: value.Tuple, Items: []value.Value{value.OfInt(1), value.OfInt(2)}}
	side.expect([]behaviour{
		{"a decimal keeps its zeros", side.call("untyped", decimal("0.20")), `"Decimal('0.20')"`},
		{"a ratio is a fraction", side.call("untyped", decimal("1/3")), `"Fraction(1, 3)"`},
		{"a ratio that ends is a decimal", side.call("money", decimal("1/1024")), `"Decimal('0.0009765625')"`},
		{"one that does not end is none", side.call("money", decimal("1/3")), "mismatch"},
		{"a numeral is a fraction", side.input("ratio", `"0.25"`), `"Fraction(1, 4)"`},
		{"a word is no decimal", side.input("money", `"1_0"`), "mismatch"},
		{"a short decimal is a float", side.call("real", decimal("0.1")), `"0.1"`},
		{"a long one is none", side.call("real", decimal("0.12345678901234567890")), "mismatch"},
		{"a fraction is no integer", side.call("whole", decimal("1.5")), "mismatch"},
		{"midnight is a day", side.call("day", date("2024-02-29T00:00:00Z")), `"datetime.date(2024, 2, 29)"`},
		{"noon is none", side.call("day", date("2024-02-29T12:00:00Z")), "mismatch"},
		{"a time may have no zone", side.call("moment", date("2024-02-29T12:00:00")), `"2024-02-29T12:00:00"`},
		{"a time has no nanoseconds", side.call("moment", date("2024-02-29T12:00:00.000000001Z")), "mismatch"},
		{"nor has a duration", side.call("wait", value.OfDuration(1)), "mismatch"},
		{"a number is no duration", side.input("wait", "1"), "mismatch"},
		{"a text is a path", side.input("path", `"a/b"`), `"b"`},
		{"unless that changes it", side.input("path", `"a/b/"`), "mismatch"},
		{"a pattern has flags", side.call("pattern", exact(value.Regex, "(?i)a")), `["a", true]`},
		{"an address is a text", side.input("address", `"10.0.0.1"`), `"10.0.0.2"`},
		{"a zone is a name", side.input("zones", `["Asia/Tokyo", "UTC"]`), `["Asia/Tokyo", "UTC"]`},
		{"or an offset", side.input("fixed", `"-03:30"`), `"-03:30"`},
		{"UTC is also a ZoneInfo", side.input("named", `"UTC"`), `"UTC"`},
		{"a region has no fixed offset", side.input("fixed", `"Asia/Tokyo"`), "mismatch"},
		{"a clock keeps its leading zeros", side.input("clock", `"10:00:00.0010"`), `"10:00:00.001"`},
		{"a clock has no nanoseconds", side.input("clock", `"10:00:00.000000001"`), "mismatch"},
		{"a text is a URL", side.input("link", `"http://a/b;c"`), `"c"`},
		{"unless a part is lost", side.input("link", `"HTTP://a/b"`), "mismatch"},
		{"fields choose among records", side.input("shape", `{"Width": 1, "Height": 2}`), `"Rect(width=1, height=2)"`},
		{"positions do not", side.call("shape", size), "mismatch"},
		{"a map is a list of pairs", side.input("pairs", `{"a": 1}`), `"[('a', 1)]"`},
		{"a bad numeral is refused", side.input("parse", `"x"`), "refused"},
		{"the context is as it was loaded", side.input("third"), `"0.33333"`},
		{"whatever the last input did", side.input("third"), `"0.33333"`},
	})
}

const objectFunctions = `
import abc, concurrent.futures, enum, typing

class Node:
    def __init__(self):
        self._size = 1
        self._key = None
    @property
    def size(self): return self._size
    @property
    def twin(self): return Node()
    @property
    def broken(self): raise ValueError

class Other: pass
class Missing(KeyError): pass

class Sized(typing.Protocol):
    @property
    def size(self) -> int: ...
class Listener(typing.Protocol):
    def rang(self, first: int, second: int) -> int: ...
class Fee(abc.ABC):
    @abc.abstractmethod
    def on(self, amount: int) -> int: ...
    def doubled(self): return 2 * self.on(1)
class Side(enum.Enum):
    UP = 1
    @property
    def arrow(self): return "^"

def measure(x: Sized): return x.size
def ring(listener: typing.Optional[Listener]): return listener.rang(second=2, first=1)
def charge(fee: Fee): return fee.doubled()
def one(): return lambda: 1
def two(): return lambda: 2
def node(): return Node()
def rank(n: Node): n._key = 5
def grow(n: Node): n._size += 1
def miss(): raise Missing
def fail(): raise Exception
def invoke(f): return f()
def careless(f: typing.Callable[[], Node]):
    try:
        f()
    except BaseException:
        return 1
def parallel(f):
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        return sum(pool.map(f, range(200)))
async def later(f):
    yield await f(1)
kept = []
def keep(f):
    kept.append(f)
    return kept[0]()
def unclear(stream: typing.TextIO): getattr(stream, "write")("lost")
def dump(out):
    with out:
        out.write("é".encode())
`

func TestObjectsAreSeenAsTheirUsersSeeThem(t *testing.T) {
	t.Parallel()
	side := start(t, lang.CallFunctions, texts{"m.py": objectFunctions})
	outcome := func(in protocol.Input) protocol.Outcome { return side.run(protocol.NoDetail, in).Outcomes[0] }

	node := outcome(side.input("node")).Value
	expectEqual(t, fmt.Sprint(node.Keys), `["_key" "size" "twin"]`)
	expectEqual(t, fmt.Sprint(node.Field("twin").Keys), `["_key" "size"]`)

	expectEqual(t, len(outcome(side.call("rank", side.made("Node"))).Args), 0)
	expectEqual(t, outcome(side.call("grow", side.made("Node"))).Args[0].Field("size").Number(), 2)
	expectEqual(t, outcome(side.call("grow", side.made("Other"))).Error.Kind, protocol.TypeMismatch)

	missing := outcome(side.input("miss")).Error
	expectEqual(t, fmt.Sprint(missing.Type, missing.Also), "Missing[KeyError LookupError]")
	expectEqual(t, outcome(side.input("fail")).Error.Type, "")
}

func expectInterfacesAndReturnedFunctions(t *testing.T, r running) {
	t.Helper()
	two := callback(value.OfInt(2))
	r.expect([]behaviour{
		{"a protocol takes what has its members", r.call("measure", r.made("Node")), "1"},
		{"and nothing else", r.call("measure", r.made("Other")), "mismatch"},
		{"a callback implements an abstract class", r.call("charge", two), "4"},
		{"its result has to fit", r.call("charge", callback(value.OfString("a"))), "mismatch"},
		{"a property of an enum takes a member", r.input("arrow", `"up"`), `"^"`},
		{"and not null", r.input("arrow", "null"), "mismatch"},
		{"a returned function is opaque", r.input("one"), `{"$opaque"`},
		{"and can be passed on", r.call("invoke", r.made("one")), "1"},
	})
	rang := r.run(protocol.NoDetail, r.call("ring", two)).Callbacks
	expectEqual(t, fmt.Sprint(rang[0].Args), "[1 2]")

	first := r.API().Filter(func(c *protocol.Callable) bool { return c.Class == "one()" })[0]
	on := func(maker string) protocol.Input {
		return protocol.Input{Calls: []protocol.Call{{Callable: first, Receiver: r.made(maker)}}}
	}
	r.expect([]behaviour{
		{"a function is called as its maker's", on("one"), "1"},
		{"and not as another's", on("two"), "mismatch"},
	})
}

func TestCallbacksAndStreams(t *testing.T) {
	t.Parallel()
	side := start(t, lang.CallFunctions, texts{"m.py": objectFunctions})
	two := callback(value.OfInt(2))
	side.expect([]behaviour{
		{"a failure is on purpose", side.call("invoke", callback(exact(value.Failure, ""))), "raised: CallbackError"},
		{"a mismatch cannot be caught", side.call("careless", two), "mismatch"},
		{"threads take turns", side.call("parallel", two), "400"},
		{"a callback can be awaited", side.call("later", two), "[2]"},
		{"a callback works in its input", side.call("keep", two), "2"},
		{"and not in the next", side.call("keep", two), "null"},
		{"a reader takes no writing", side.input("unclear", `"a"`), "mismatch"},
	})
	expectInterfacesAndReturnedFunctions(t, side)
	o := side.run(protocol.NoDetail, side.call("dump", exact(value.Writer, "")))
	var effects []string
	for _, effect := range o.Effects {
		effects = append(effects, fmt.Sprintf("%s %s", effect.Kind, effect.Data))
	}
	expectEqual(t, fmt.Sprint(effects), "[written é]")
}
