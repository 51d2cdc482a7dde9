package service

// This file says what a test of a sequence asserts. The original is run on it at two
// times, and what differs between those runs, or from the other side, is left out.

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// anyValue stands in an expected body for a value that varies.
const anyValue = "<any>"

// fieldReference matches those references that a test can fill in.
var fieldReference = regexp.MustCompile(`\{\{\d+\.\w+\}\}`)

// exampleOf runs both sides on a run, and returns its scenario. There is none if a status rests on the time.
func (c *chooser) exampleOf(ctx context.Context, r *run) (lang.Example, bool, error) {
	const shift = 4000*24*time.Hour + 5*time.Hour + 7*time.Minute + 11*time.Second + 13*time.Millisecond
	if err := c.rerun(ctx, r); err != nil {
		return lang.Example{}, false, err
	}
	later, err := c.replayOriginal(ctx, r.atTime(protocol.DefaultNow.Add(shift).UnixMilli()))
	verdicts := c.judge(r)
	hasAgreed := !slices.ContainsFunc(verdicts, func(v verdict) bool { return v != verdict{} })
	if err != nil || len(later) != len(r.steps) || len(verdicts) != len(r.steps) || !hasAgreed {
		return lang.Example{}, false, err
	}
	sequence := c.readable(r, later)
	scenario := &lang.Scenario{}
	maps.Copy(sequence.Env, c.Other.Env)
	for _, name := range slices.Sorted(maps.Keys(sequence.Env)) {
		scenario.Env = append(scenario.Env, name+"="+sequence.Env[name])
	}
	for i, request := range sequence.Requests {
		if later[i].status != r.original[i].status || !(moment{r, i}).isRepeatable() || !canBeFilled(request, r) {
			return lang.Example{}, false, nil
		}
		scenario.Exchanges = append(scenario.Exchanges, lang.Exchange{
			Method:  request.Method,
			Path:    request.Path,
			Headers: request.Headers,
			Body:    request.bodyText(),
			Status:  r.original[i].status,
		})
	}
	last := len(r.steps) - 1
	c.expect(&scenario.Exchanges[last], r.original[last], later[last], r.other[last])
	route := r.steps[last].route.String()
	example := lang.Example{Subject: route, Name: nameOf(r.original[last]), Covers: []string{route}, Scenario: scenario}
	return example, true, nil
}

// canBeFilled reports whether all of a request's references are to texts at the top of earlier bodies.
func canBeFilled(request Request, r *run) bool {
	can := true
	request.withReferences(func(step int, path string) value.Value {
		to := referenceTo(step, path)
		can = can && fieldReference.MatchString(to.Text) && r.original[step].body.Field(path).Is(value.String)
		return to
	})
	return can
}

// expect has an exchange assert what some responses to it have in common. The first is the original's.
func (c *chooser) expect(e *lang.Exchange, responses ...response) {
	e.WantHeaders = c.steadyHeaders(responses...)
	body := responses[0].body
	for _, res := range responses[1:] {
		body = withoutVarying(body, res.body)
	}
	want := body.Text
	if responses[0].isJSON {
		want = string(body.Plain())
	}
	if !body.Is(value.Bytes) && body.Text != anyValue && len(want) <= maxScenarioText {
		e.Want = want
	}
}

// steadyHeaders returns the compared headers that some responses all spell alike.
func (c *chooser) steadyHeaders(responses ...response) map[string]string {
	headers := map[string]string{}
	for _, name := range c.headersOf(responses[0], responses[0]) {
		text := responses[0].header.Get(name)
		differs := func(res response) bool { return res.header.Get(name) != text }
		if text != "" && name != "Content-Type" && !slices.ContainsFunc(responses, differs) {
			headers[name] = text
		}
	}
	return headers
}

// withoutVarying returns a body with anyValue wherever another is not the same.
func withoutVarying(v, other value.Value) value.Value {
	if value.Equal(v, other) {
		return v
	}
	if !v.Is(value.List, value.Map) || v.Kind != other.Kind || v.Len() != other.Len() {
		return value.OfString(anyValue)
	}
	v.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		counterpart := other.Items[i]
		if v.Is(value.Map) {
			counterpart = other.Field(v.Keys[i].Text)
		}
		v.Items[i] = withoutVarying(item, counterpart)
	}
	return v
}

// nameOf returns that of the scenario which ends in a response: its status, and the message of a refusal.
func nameOf(res response) string {
	const maxMessage = 60
	name := strconv.Itoa(res.status)
	isMessage := func(v value.Value) bool { return v.Is(value.String) }
	if i := slices.IndexFunc(res.body.Items, isMessage); i >= 0 && !res.succeeds() {
		name += " " + record.OneLine(res.body.Items[i].Text, maxMessage)
	}
	return name
}
