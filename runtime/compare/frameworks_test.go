package compare

// This test compares services on real frameworks, which it gets from the registries.
// Each archive in testdata/compare/frameworks has an original, in a folder of the same name, and its ports.

import (
	"flag"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell/sandbox/sandboxtest"
)

type realService struct {
	folder, entry string
	packages      []string
	routes        []string
}

var (
	flaskStockroom = realService{
		folder: "flask", entry: "app.py", packages: []string{"flask"},
		routes: []string{
			"POST /products", "GET /products", "GET /products/{sku}", "DELETE /products/{sku}",
			"POST /products/{sku}/restock", "POST /products/{sku}/sell",
		},
	}
	fastAPITickets = realService{
		folder: "fastapi", entry: "main.py", packages: []string{"fastapi", "uvicorn"},
		routes: []string{
			"POST /tickets", "GET /tickets", "GET /tickets/{ticket_id}", "DELETE /tickets/{ticket_id}",
			"PUT /tickets/{ticket_id}/status",
		},
	}
	expressBookings = realService{
		folder: "express", entry: "server.js", packages: []string{"express@5"},
		routes: []string{
			"POST /api/bookings", "GET /api/bookings", "GET /api/bookings/{id}",
			"POST /api/bookings/{id}/confirm", "POST /api/bookings/{id}/cancel",
		},
	}
)

// A slip is a bug to plant in a port, and the route on which it shows.
type slip struct {
	name, file, right, wrong, route string
}

type frameworkPair struct {
	original realService
	port     string // its folder
	slip     slip
	// edge names the one row in which the clean port really differs on an odd request, if there is one.
	edge string
	// isExtra says that other pairs have both of its frameworks, so that only -all-frameworks runs it.
	isExtra bool
}

var allFrameworks = flag.Bool("all-frameworks", false, "compare every pair of frameworks")

var frameworkPairs = []frameworkPair{
	{
		original: flaskStockroom, port: "nethttp", edge: "other requests", // ServeMux refuses in plain text
		slip: slip{
			name: "the last of the stock cannot be sold", route: "POST /products/{sku}/sell",
			file: "store.go", right: "quantity > p.Stock", wrong: "quantity >= p.Stock",
		},
	},
	{
		original: flaskStockroom, port: "gin", isExtra: true,
		slip: slip{
			name: "a header counts the page and not the total", route: "GET /products",
			file: "store.go", right: "len(page))], len(found)", wrong: "len(page))], min(limit, len(page))",
		},
	},
	{
		original: fastAPITickets, port: "nethttp", isExtra: true,
		edge: "POST /tickets", // pydantic takes "7" or true as a number
		slip: slip{
			name: "a closed ticket can be reopened", route: "PUT /tickets/{ticket_id}/status",
			file: "store.go", right: `"closed": {}`, wrong: `"closed": {"open"}`,
		},
	},
	{
		original: fastAPITickets, port: "gin", edge: "POST /tickets",
		slip: slip{
			name: "one route needs no key", route: "DELETE /tickets/{ticket_id}",
			file: "main.go", right: `api.DELETE("/:id"`, wrong: `router.DELETE("/tickets/:id"`,
		},
	},
	{
		original: expressBookings, port: "spring",
		slip: slip{
			name: "a cancelled booking keeps its seats", route: "POST /api/bookings",
			file: "src/main/java/bookings/BookingService.java", right: `.filter(b -> !b.state().equals("cancelled"))`,
		},
	},
}

// project returns the files of the original and of this one port, and fetches what the port depends on.
func (p frameworkPair) project(t *testing.T) files {
	_, all := readTable(path.Join("frameworks", p.original.folder))
	maps.DeleteFunc(all, func(file, _ string) bool {
		folder, _, _ := strings.Cut(file, "/")
		return folder != p.original.folder && folder != p.port
	})
	dir := filepath.Join(sandboxtest.Dir(t, all), p.port)
	if all[path.Join(p.port, "pom.xml")] != "" {
		sandboxtest.Run(t, dir, "mvn", "-B", "-q", "test-compile")
		return all
	}
	sandboxtest.Run(t, dir, "go", "mod", "tidy")
	for _, name := range []string{"go.mod", "go.sum"} {
		if text := sandboxtest.Read(dir, name); text != "" {
			all[path.Join(p.port, name)] = text
		}
	}
	return all
}

// install gets the packages of an original into the project of its side.
func (s realService) install(t *testing.T, side Side) {
	w := must(side.Host.Open(t.Context(), side.Snapshot))
	defer w.Release()
	dependencies := lang.Of(s.entry).Toolchain.Dependencies
	result, err := w.Install(t.Context(), dependencies.Manager, func(i workspace.Install) (workspace.Command, error) {
		return dependencies.InstallCommand(w, lang.Need{Names: s.packages}, i)
	})
	if err != nil || !result.OK() {
		t.Fatalf("cannot install %s: %v\n%s", s.packages, err, result.Output)
	}
}

// expect compares the two folders, and demands a verdict and a row for each route.
func (p frameworkPair) expect(t *testing.T, all files, verdict record.Verdict) Result {
	t.Helper()
	r := newRequest(t, all, p.original.folder, p.port)
	p.original.install(t, r.Original)
	began := time.Now()
	result := must(Folders(t.Context(), r, nil))
	report := record.Judge([]record.Check{result.Check}, result.Witnesses...)
	t.Logf("after %.1f s:\n%s\n%s\n%q", time.Since(began).Seconds(), report.Text(), rowsOf(result), result.Notes)
	if report.Verdict != verdict {
		t.Errorf("want %s, got %s", verdict, report.Verdict)
	}
	for _, route := range p.original.routes {
		if !slices.ContainsFunc(result.Functions, func(row record.FunctionResult) bool { return row.Name == route }) {
			t.Errorf("%s has no row", route)
		}
	}
	return result
}

func TestSlowServicesOnRealFrameworks(t *testing.T) {
	for _, p := range frameworkPairs {
		if p.isExtra && !*allFrameworks {
			continue
		}
		t.Run(p.original.folder+" to "+p.port, func(t *testing.T) {
			all := p.project(t)
			t.Run("clean", func(t *testing.T) {
				if p.edge == "" {
					p.expect(t, all, record.Passed)
					return
				}
				witnesses := p.expect(t, all, record.Caveats).Witnesses
				if len(witnesses) != 1 || witnesses[0].Function != p.edge {
					t.Errorf("want one edge witness, in %s", p.edge)
				}
			})
			t.Run(p.slip.name, func(t *testing.T) {
				slipped := withEdit(t, all, path.Join(p.port, p.slip.file), p.slip.right, p.slip.wrong)
				showsSlip := func(w record.Witness) bool { return !w.Edge && w.Function == p.slip.route }
				if !slices.ContainsFunc(p.expect(t, slipped, record.Failed).Witnesses, showsSlip) {
					t.Errorf("%s has no witness that fails the port", p.slip.route)
				}
			})
		})
	}
}
