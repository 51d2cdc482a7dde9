package report

// This file builds a tree of HTML. Text gets into it only as text nodes and attributes, which the renderer escapes.
// Package html/template would do too, but it makes the linker keep every method of every library: 8 MiB of the binary.

import (
	"fmt"
	"strings"

	"golang.org/x/net/html"
)

// tag returns an element. Its spec is a name and any classes, as in "td.count".
func tag(spec string, children ...*html.Node) *html.Node {
	name, classes, _ := strings.Cut(spec, ".")
	n := &html.Node{Type: html.ElementNode, Data: name}
	if classes != "" {
		with(n, "class", strings.ReplaceAll(classes, ".", " "))
	}
	add(n, children...)
	return n
}

// add appends children to an element, other than those that are nil.
func add(parent *html.Node, children ...*html.Node) {
	for _, child := range children {
		if child != nil {
			parent.AppendChild(child)
		}
	}
}

// with gives an element an attribute, and returns it.
func with(n *html.Node, key, value string) *html.Node {
	n.Attr = append(n.Attr, html.Attribute{Key: key, Val: value})
	return n
}

func text(content any) *html.Node {
	return &html.Node{Type: html.TextNode, Data: fmt.Sprint(content)}
}

// textIn returns an element that holds a text.
func textIn(spec string, content any) *html.Node {
	return tag(spec, text(content))
}

// when returns a node if a condition holds, and else nil.
func when(condition bool, n *html.Node) *html.Node {
	if condition {
		return n
	}
	return nil
}

func link(anchor, label string) *html.Node {
	return with(textIn("a", label), "href", "#"+anchor)
}

// folded returns a text that is shown on request, or nil if it is empty.
func folded(summary, content string) *html.Node {
	return when(content != "", tag("details", textIn("summary", summary), textIn("pre", content)))
}

// badge returns a verdict or a state, in its colour.
func badge(state string) *html.Node {
	return textIn("span.badge."+strings.ReplaceAll(state, " ", "-"), state)
}
