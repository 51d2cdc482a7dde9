package service

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/compare/value"
)

func parse(text string) value.Value {
	v, err := value.Parse([]byte(text))
	if err != nil {
		panic(err)
	}
	return v
}

func summaries(requests []Request) []string {
	var all []string
	for _, r := range requests {
		all = append(all, strings.Join(append([]string{r.summary()}, r.headerLines()...), " | "))
	}
	return all
}

func TestPathsAreReadFromCode(t *testing.T) {
	for code, want := range map[string][]string{
		`@app.get("/items/<int:item_id>")`:                 {"/items/{item_id}"},
		`router.post('/:order/lines/:line', add)`:          {"/{order}/lines/{line}"},
		`mux.HandleFunc("GET /files/{name}", get)`:         {"/files/{name}"},
		`re.fullmatch(r"/items/([^/]+)(/reserve)?", path)`: {"/items/{id}/reserve", "/items/{id}"},
		`/^\/(links|r)\/(\w+)$/.exec(path)`:                {"/links/{id}", "/r/{id}"},
		`Pattern.compile("^/a/(\\d+)/b/(\\d+)$")`:          {"/a/{id}/b/{id2}"},
		`open("/etc/../x"); half = "/ 2"`:                  nil,
	} {
		if got := pathsIn(code); !slices.Equal(got, want) {
			t.Errorf("%s: want %q, got %q", code, want, got)
		}
	}
}

func TestRequestsAreReadFromAProject(t *testing.T) {
	const asJSON = " | Content-Type: application/json"
	for name, row := range map[string]struct {
		got  []Request
		want []string
	}{
		"curl": {
			examplesIn("$ curl -s -XPUT http://localhost:$PORT/a/1 \\\n -H 'X-Key: k' -d '{\"n\": 1}'\r\n"),
			[]string{`PUT /a/1 {"n": 1} | X-Key: k` + asJSON},
		},
		"prose": {
			examplesIn("Use `POST /a {\"n\": 2}`, or GET /a/:id."),
			[]string{`POST /a {"n": 2}` + asJSON, "GET /a/:id"},
		},
		"a test in Python": {
			testRequestsIn(`client.post("/a", json={"ok": True}, headers={"X-Key": "k"})` + "\nclient.get(f'/a/{id}')"),
			[]string{`POST /a {"ok": true} | X-Key: k` + asJSON, "GET /a/{id}"},
		},
		"a test in JavaScript": {
			testRequestsIn("await request(app).patch('/a/1')\n  .send({ n: 3 })"),
			[]string{`PATCH /a/1 {"n": 3}` + asJSON},
		},
		"HAR": {
			archivedRequests(`{"log": {"entries": [{"request": {"method": "POST", "url": "https://x.test/a?b=1",
				"headers": [{"name": "User-Agent", "value": "u"}], "postData": {"text": "[1]"}}}]}}`),
			[]string{`POST /a?b=1 [1]` + asJSON},
		},
		"OpenAPI": {
			schemaRequests(`
paths:
  /a/{id}:
    put:
      parameters: [{name: dry, in: query, schema: {type: boolean}}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/A"}}}}
components:
  schemas:
    A: {required: [n], properties: {n: {type: integer, minimum: 4}, kind: {enum: [x, y]}}}`),
			[]string{`PUT /a/{id} {"n": 5}` + asJSON, `PUT /a/{id}?dry=true {"kind": "x", "n": 5}` + asJSON},
		},
	} {
		if got := summaries(row.got); !slices.Equal(got, row.want) {
			t.Errorf("%s: want %q, got %q", name, row.want, got)
		}
	}
}

func TestReferenceKeepsItsTypeInABodyAndIsEncodedInAPath(t *testing.T) {
	earlier := []response{{body: parse(`{"items": [{"id": 7, "name": "a/b c"}]}`)}}
	r := Request{Method: "PUT", Path: "/x/{{0.items.0.name}}", Body: parse(`["{{0.items.0.id}}", "n{{0.items.0.id}}"]`)}
	if got := r.resolved(earlier).summary(); got != `PUT /x/a%2Fb%20c [7, "n7"]` {
		t.Error(got)
	}
}

func TestCurlCommandHoldsNoCode(t *testing.T) {
	const hostile = `it's $(echo run) "` + "`echo run`" + `" \`
	r := Request{Method: "POST", Path: "/a?b=1&c", Body: value.OfString(hostile)}
	out, err := exec.Command("sh", "-c", `curl() { printf '%s\n' "$@"; }; `+r.curl()).Output()
	if want := "-X\nPOST\nlocalhost:8080/a?b=1&c\n--json\n" + hostile + "\n"; err != nil || string(out) != want {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestRandomWordMustHaveTheOriginalsForm(t *testing.T) {
	draws := []string{"ord_3fa85f64b2c1", "ord_91be0d7c44a0", "ord_07c2e9b1d3f8"}
	for word, want := range map[string]bool{
		"ord_5d41402abc4b": true,
		"ord_5D41402ABC4B": false,
		"inv_5d41402abc4b": false,
		"ord_5d41402a":     false,
	} {
		if isDrawOf(word, draws) != want {
			t.Errorf("%s: want %v", word, want)
		}
	}
}
