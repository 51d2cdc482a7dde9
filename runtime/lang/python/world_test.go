package python

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

const worldlyFunctions = `
import abc, argparse, asyncio, concurrent.futures, copy, dataclasses, datetime, glob, logging, os, pathlib, queue
import shutil, sys, tempfile, time, typing
sys.path.append(os.path.join(os.path.dirname(__file__), "site-packages"))
import psycopg2

HERE = pathlib.Path(__file__).resolve().parent

def harmless():
    import hashlib, locale, mimetypes, platform, random, uuid, warnings, zoneinfo
    parser = argparse.ArgumentParser()
    parser.parse_args([])
    print(parser.format_help(), hashlib.sha256(b"").hexdigest(), random.random(), uuid.uuid4(), uuid.uuid1())
    print(locale.getpreferredencoding(), mimetypes.guess_type("a.txt"), platform.system())
    print(datetime.datetime.strptime("2020", "%Y").strftime("%Y"), time.gmtime(0))
    warnings.warn("old")
    try:
        zoneinfo.ZoneInfo("Nowhere/None")
    except KeyError:
        logging.exception("no zone")
    with tempfile.TemporaryDirectory() as folder:
        os.mkdir(folder + "/inner")
        pathlib.Path(folder, "inner/a").write_text("")
    asyncio.run(asyncio.sleep(0))
    try:
        queue.Queue().get(timeout=0.001)
    except queue.Empty:
        return 1

def expand(): return os.path.expandvars("$ONE")
def all_variables(): os.environ.copy()

@dataclasses.dataclass
class Stamp:
    at: datetime.datetime = dataclasses.field(default_factory=datetime.datetime.now)
    read = time.time

def stamp():
    made = Stamp()
    return [type(made.at) is datetime.datetime, made.at.microsecond, int(made.read()), copy.deepcopy(time.time)() > 0]
def days(): return [str(datetime.date.today()), str(datetime.datetime.utcnow()), time.strftime("%Y"), time.gmtime()[0]]

async def doze():
    await asyncio.gather(asyncio.sleep(60), asyncio.sleep(90))
    return await asyncio.wait_for(asyncio.to_thread(sum, range(100_000)), 5)
async def loop_time(): asyncio.get_running_loop().time()

def look(): return [pathlib.Path("a").is_file(), os.access("b", os.R_OK), glob.glob("c/*")]
def walk(): return os.walk("d")
def in_thread():
    with concurrent.futures.ThreadPoolExecutor() as pool:
        return pool.submit(os.path.isdir, "e").result()
def copy_missing(): shutil.copyfile("f", "g")
def shell(): return os.system("true")
def query(): return psycopg2.connect("dbname=x")
def replace_process(): os.execv("/bin/sh", ["sh", "-c", ":"])
def many():
    for i in range(100):
        os.path.exists(str(i))
    os.getenv("LAST")

class Store(abc.ABC):
    @abc.abstractmethod
    async def find_user(self, key: str, limit: int = 5) -> int: ...
    @abc.abstractmethod
    def close(self) -> None: ...

async def declared(store: Store): return [isinstance(store, Store), await store.find_user(limit=2, key="k")]
def untyped(store): return store.find_user("k", limit=2)
async def awaited(store):
    calls = [store.find_user(key, 2) for key in "k"]
    return [await store.find_user("k", 2), *await asyncio.gather(*calls)]
def lacking(store): return store.other()
`

// usesOf spells an observation's uses, in the order of the alphabet.
func usesOf(o protocol.Observation) string {
	var uses []string
	for _, use := range o.Signal.Uses {
		uses = append(uses, strings.TrimSpace(fmt.Sprint(use.Kind, " ", use.Name)))
	}
	slices.Sort(uses)
	return strings.Join(uses, ", ")
}

func TestDriverSeesTheWorldInItsUsualWays(t *testing.T) {
	t.Parallel()
	side := start(t, lang.CallFunctions, texts{
		"m.py":                      worldlyFunctions,
		"site-packages/psycopg2.py": "import os\nos.path.exists('/etc/probe')\ndef connect(dsn): return 1\n",
	})
	if uses := side.API().Uses; len(uses) > 0 {
		t.Errorf("it has used %v while it loaded", uses)
	}
	for _, row := range []struct{ function, result, uses string }{
		{"harmless", "1", ""},
		{"expand", `"$ONE"`, "env ONE"},
		{"all_variables", "null", "env"},
		{"stamp", "[true, 535000, 1710428966, true]", "clock"},
		{"days", `["2024-03-14", "2024-03-14 15:09:26.535000", "2024", 2024]`, "clock"},
		{"doze", "4999950000", ""},
		{"loop_time", "null", "clock"},
		{"look", "[false, false, []]", "read a, read b, read c"},
		{"walk", "[]", "read d"},
		{"in_thread", "false", "read e"},
		{"copy_missing", "refused: FileNotFoundError: [Errno 2] No such file or directory: 'f'",
			"read f, read g, write g"},
		{"shell", "0", "process sh"},
		{"query", "1", "database psycopg2"},
		{"replace_process", "exited: exit with status 0", "process /bin/sh"},
	} {
		o := side.run("", side.input(row.function))
		expectEqual(t, row.function+": "+result(o), row.function+": "+row.result)
		expectEqual(t, row.function+": "+usesOf(o), row.function+": "+row.uses)
	}
	expectEqual(t, side.run("", side.input("doze")).Signal.Slept, 90_000)

	crowded := side.run("", side.input("many")).Signal.Uses
	expectEqual(t, len(crowded), 32)
	expectEqual(t, protocol.HasUse(crowded, protocol.UsesVariable), true)

	stub := value.Value{Kind: value.Object}.WithField("FindUser", value.OfCallback(-1, value.OfInt(7)))
	for _, row := range []struct{ function, result string }{
		{"declared", "[true, 7]"},
		{"untyped", "7"},
		{"awaited", "[7, 7]"},
		{"lacking", "mismatch: the stub has no method other"},
	} {
		in := side.input(row.function)
		in.Calls[0].Args = []value.Value{stub}
		o := side.run("", in)
		expectEqual(t, result(o), row.result)
		for _, call := range o.Callbacks {
			expectEqual(t, value.OfList(call.Args...).String(), `["k", 2]`)
		}
	}
}
