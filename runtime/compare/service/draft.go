package service

// This file holds a draft, which is a request as the values of its route's fields, and turns it into a Request.

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// refusedConnection is the replyStatus that refuses the service's own requests.
const refusedConnection = -1

// A draft is a request of a route, as the values of its fields.
type draft struct {
	// repeats holds a second value for some parameters of the query.
	repeats map[*field]value.Value
	route   *route
	values  map[*field]value.Value
	// replyStatus, if set, is that with which the service's own requests are answered.
	replyStatus int
}

// with returns the draft with another value of a field, or without the field if that is Absent.
func (d draft) with(f *field, v value.Value) draft {
	values := map[*field]value.Value{}
	maps.Copy(values, d.values)
	values[f] = v
	if v.Is(value.Absent) {
		delete(values, f)
	}
	d.values = values
	return d
}

func (d draft) has(f *field) bool {
	return !d.values[f].Is(value.Absent)
}

// unbound returns the draft with a sample in each field that has a source. A run then fills that in.
func (d draft) unbound() draft {
	for _, f := range d.given() {
		if f.hasSource() {
			d = d.with(f, f.sample)
		}
	}
	return d
}

// given returns the fields that the draft has.
func (d draft) given() []*field {
	return slices.DeleteFunc(slices.Clone(d.route.fields), func(f *field) bool { return !d.has(f) })
}

// encoded returns a value as it stands in a path or a query. A reference is encoded when it is filled in.
func encoded(v value.Value) string {
	if reference.MatchString(v.Text) {
		return v.Text
	}
	return escape(wordOf(v))
}

// request returns the draft as it is sent.
func (d draft) request() Request {
	r := Request{Method: d.route.method, Path: d.route.path}
	var query, form []string
	reply := value.Value{Kind: value.Map}
	if d.route.takesBody() {
		r.Body = value.Value{Kind: value.Map}
	}
	for _, f := range d.route.fields {
		v := d.values[f]
		switch {
		case f.place == inPath && !d.has(f):
			r.Path = strings.Replace(r.Path, "{"+f.name+"}", "1", 1)
		case f.place == inPath:
			r.Path = strings.Replace(r.Path, "{"+f.name+"}", encoded(v), 1)
		case !d.has(f):
		case f.place == inQuery:
			query = append(query, escape(f.name)+"="+encoded(v))
			if second, isRepeated := d.repeats[f]; isRepeated {
				query = append(query, escape(f.name)+"="+encoded(second))
			}
		case f.place == inHeader:
			r = r.withHeader(f.name, printable(wordOf(v)))
		case f.place == inReply:
			reply = reply.WithField(f.name, v)
		case f.place == asBody:
			r.Body = v
		case d.route.isForm:
			form = append(form, escape(f.name)+"="+encoded(v))
		case r.Body.Is(value.Map):
			r.Body = r.Body.WithField(f.name, v)
		}
	}
	if query != nil {
		r.Path += "?" + strings.Join(query, "&")
	}
	if d.route.isForm {
		r.Body = value.OfString(strings.Join(form, "&"))
		r = r.withHeader("Content-Type", "application/x-www-form-urlencoded")
	}
	if d.replyStatus != 0 {
		r.Replies = []protocol.Reply{{Status: max(0, d.replyStatus), Body: string(reply.Plain())}}
	} else if reply.Len() > 0 {
		r.Replies = []protocol.Reply{{Status: http.StatusOK, Body: string(reply.Plain())}}
	}
	return r
}

func (r Request) withHeader(name, text string) Request {
	if r.Headers == nil {
		r.Headers = map[string]string{}
	}
	r.Headers[name] = text
	return r
}
