package service

// This file makes requests from an OpenAPI document.

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/value"
)

// servedSchemas are the paths at which frameworks offer their own document.
var servedSchemas = []string{"/openapi.json", "/v3/api-docs"}

// A node is an object of a document.
type node = map[string]any

func child(n node, keys ...string) node {
	for _, key := range keys {
		n, _ = n[key].(node)
	}
	return n
}

func children(n node, key string) []any {
	list, _ := n[key].([]any)
	return list
}

// An apiDocument is the root of one.
type apiDocument node

// schemaRequests returns two requests for each operation of a document in JSON or YAML: one
// with all its fields, and one with those that are required. Their paths have parameters.
func schemaRequests(text string) []Request {
	var root node
	if yaml.Unmarshal([]byte(text), &root) != nil {
		return nil
	}
	var all []Request
	paths := child(root, "paths")
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		for _, method := range []string{"get", "post", "put", "patch", "delete"} {
			operation := child(paths, path, method)
			if operation == nil {
				continue
			}
			parameters := slices.Concat(children(child(paths, path), "parameters"), children(operation, "parameters"))
			for _, isFull := range []bool{false, true} {
				r := Request{Method: strings.ToUpper(method), Path: path}
				all = append(all, apiDocument(root).filled(r, operation, parameters, isFull))
			}
		}
	}
	return firstN(all, maxExamples)
}

func (doc apiDocument) filled(r Request, operation node, parameters []any, isFull bool) Request {
	separator := "?"
	for _, item := range parameters {
		p := doc.resolved(item)
		name, _ := p["name"].(string)
		v := doc.sample(p["schema"], name, isFull, 0)
		switch {
		case p["required"] != true && !isFull:
		case p["in"] == "query":
			r.Path += separator + escape(name) + "=" + encoded(v)
			separator = "&"
		case p["in"] == "header":
			r = r.withHeader(name, wordOf(v))
		}
	}
	if schema := child(doc.resolved(operation["requestBody"]), "content", "application/json", "schema"); schema != nil {
		r.Body = doc.sample(schema, "", isFull, 0)
	}
	return r
}

// resolved returns an object, or the one in the document that it refers to.
func (doc apiDocument) resolved(item any) node {
	n, _ := item.(node)
	if to, ok := n["$ref"].(string); ok {
		return child(doc, strings.Split(strings.TrimPrefix(to, "#/"), "/")...)
	}
	return n
}

// sample returns a value that is likely to meet a schema.
func (doc apiDocument) sample(item any, name string, isFull bool, depth int) value.Value {
	const maxDepth = 5
	schema := doc.resolved(item)
	if depth > maxDepth {
		return value.Value{Kind: value.Null}
	}
	examples := slices.Concat(children(schema, "examples"), []any{schema["example"]}, children(schema, "enum"))
	for _, shown := range examples {
		if v := scalar(shown); !v.Is(value.Absent) {
			return v
		}
	}
	choices := slices.Concat(children(schema, "anyOf"), children(schema, "oneOf"), children(schema, "allOf"))
	if choices != nil {
		return doc.sample(choices[0], name, isFull, depth+1)
	}
	low := scalar(schema["minimum"]).Number() + scalar(schema["exclusiveMinimum"]).Number()
	switch schema["type"] {
	case "integer":
		return value.OfInt(int64(low) + 1)
	case "number":
		return value.OfFloat(low + 0.5)
	case "boolean":
		return value.OfBool(true)
	case "array":
		return value.OfList(doc.sample(schema["items"], name, isFull, depth+1))
	case "string":
		return stringSample(schema, name)
	}
	object := value.Value{Kind: value.Map}
	properties := child(schema, "properties")
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		if isFull && depth < maxDepth/2 || slices.Contains(children(schema, "required"), any(key)) {
			object = object.WithField(key, doc.sample(properties[key], key, isFull, depth+1))
		}
	}
	return object
}

func stringSample(schema node, name string) value.Value {
	format, _ := schema["format"].(string)
	hint := strings.Replace(format, "date-time", "timestamp", 1) + " " + name
	if samples := gen.Formatted(value.String, hint); samples != nil {
		return samples[0]
	}
	if v := scalar(schema["default"]); v.Len() > 0 {
		return v
	}
	const shortest, longest = 3, 1000
	length := min(max(shortest, int(scalar(schema["minLength"]).Number())), longest)
	return value.OfString(strings.Repeat("abc", length)[:length])
}

// scalar returns a string, a number or a flag of a document, and Absent for anything else.
func scalar(item any) value.Value {
	switch v := item.(type) {
	case string:
		return value.OfString(v)
	case int:
		return value.OfInt(int64(v))
	case float64:
		return value.OfFloat(v)
	case bool:
		return value.OfBool(v)
	}
	return value.Value{}
}
