package service

// This file gets a request as far as its route: it finds credentials, and parameters of the path that name something.

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// A credential is a header with its value.
type credential struct {
	name string
	choice
}

// reach returns a draft with credentials, and with parameters that name something, if it finds those. It has sent it.
func (e *explorer) reach(ctx context.Context, d draft) (draft, response) {
	r := d.route
	var parameters []*field
	for _, f := range r.fields {
		if f.place != inPath {
			continue
		}
		parameters = append(parameters, f)
		if choices := e.sourcedChoices(r, f, 1); choices != nil && (r.method != "PUT" || !d.has(f)) {
			d = d.choose(f, choices[0])
		} else if !d.has(f) {
			d = d.with(f, value.OfInt(1))
		}
	}
	d, res := e.authorize(ctx, d)
	for _, f := range parameters {
		d, res = e.findParameter(ctx, d, res, f)
	}
	return d, res
}

// findParameter tries other values for one parameter, while the response to a draft says that there is no such thing.
func (e *explorer) findParameter(ctx context.Context, d draft, res response, f *field) (draft, response) {
	first := choice{d.values[f], f.source, ""}
	choices := e.sourcedChoices(d.route, f, maxPathSources)
	isLikely := slices.Contains(e.routes, d.route) || slices.Contains(e.hints.paths, d.route.path)
	if isLikely {
		choices = append(choices, e.plainChoices(f)...)
	}
	for i := 0; i < len(choices) && res.findsNoRoute(); i++ {
		if !f.fits(choices[i].value) {
			continue
		}
		d = d.choose(f, choices[i])
		if isLikely && f.source.route != nil && f.source.route.method == "POST" {
			e.renew(ctx, f) // another route may have used up what there was
		}
		res = e.sendAnew(ctx, d)
	}
	if res.findsNoRoute() {
		d = d.choose(f, first)
	}
	return d, res
}

var secretName = regexp.MustCompile(`(?i)token|key|secret|password|session|cookie|jwt`)

// authorize sends a draft. If it is not let in, it tries the headers that the code names with what may be secrets.
func (e *explorer) authorize(ctx context.Context, d draft) (draft, response) {
	res := e.sendAnew(ctx, d)
	if !res.lacksCredentials() {
		return d, res
	}
	tries := slices.Clone(e.credentials)
	if e.claimCredentialSearch(d.route) {
		tries = append(tries, e.likelyCredentials()...)
	}
	for i, c := range tries {
		f := d.route.field(inHeader, c.name)
		next := d.choose(f, c.choice)
		if other := e.sendAnew(ctx, next); other.status != 0 && !other.lacksCredentials() {
			if i >= len(e.credentials) {
				e.credentials = append(e.credentials, c)
			}
			return next, other
		}
		f.source = source{}
	}
	return d, res
}

// claimCredentialSearch reports whether new credentials are worth looking for, and if so notes that they have been.
// Until some work, all routes share one search. It is repeated only once more sources are known.
func (e *explorer) claimCredentialSearch(r *route) bool {
	key := "credentials"
	if e.credentials != nil {
		if !slices.Contains(e.routes, r) {
			return false
		}
		key = "credentials for " + r.String()
	}
	if known, isTried := e.tried[key]; isTried && known >= len(e.memory.sources) {
		return false
	}
	e.tried[key] = len(e.memory.sources)
	return true
}

func (e *explorer) likelyCredentials() []credential {
	const maxSecrets = 60
	var secrets []choice
	for _, from := range e.memory.sources {
		if secretName.MatchString(from.name) {
			k, _ := e.memory.latest(from)
			secrets = append(secrets, choice{value: k.value, source: from})
		}
	}
	for _, text := range slices.Concat([]string{secret}, firstN(e.hints.constants.Strings, maxSecrets)) {
		secrets = append(secrets, choice{value: value.OfString(text)})
	}
	var all []credential
	for _, r := range e.declared {
		for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
			if token.MatchString(name) && len(all) < maxSecrets {
				all = append(all, credential{strings.ToLower(name), choice{value: value.OfString(r.Headers[name])}})
			}
		}
	}
	for _, c := range secrets {
		for _, name := range e.hints.headers {
			all = append(all, credential{name, c})
			if name == "authorization" {
				const prefix = "Bearer "
				bearer := choice{value: value.OfString(prefix + wordOf(c.value)), source: c.source, prefix: prefix}
				all = append(all, credential{name, bearer})
			}
		}
	}
	return all
}
