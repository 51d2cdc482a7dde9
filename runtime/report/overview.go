package report

// This file draws the page, and the tables at its top.

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"

	"golang.org/x/net/html"
)

func (p page) document() *html.Node {
	heading := tag("h1", badge(string(p.Verdict)), text(" "+p.Title))
	origin := textIn("p.muted", fmt.Sprintf("Run %s · snapshot %s · %s", p.Run, p.Snapshot, p.Began))
	content := tag("main", p.figures(), textIn("h2", "Checks"), p.checks())
	if p.Notes != nil {
		notes := tag("ul")
		for _, note := range p.Notes {
			add(notes, textIn("li", note))
		}
		add(content, textIn("h2", "Notes"), notes)
	}
	if p.Functions != nil {
		add(content, textIn("h2", "Functions"), p.functions())
	}
	add(content, p.legend())
	add(content, p.sections()...)

	root := with(tag("html", p.head(), tag("body", tag("header", heading, origin), content)), "lang", "en")
	document := &html.Node{Type: html.DocumentNode}
	add(document, &html.Node{Type: html.DoctypeNode, Data: "html"}, root)
	return document
}

func (p page) head() *html.Node {
	meta := func(key, name, content string) *html.Node {
		return with(with(tag("meta"), key, name), "content", content)
	}
	hash := sha256.Sum256([]byte(styleSheet))
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-" +
		base64.StdEncoding.EncodeToString(hash[:]) + "'"
	return tag("head",
		with(tag("meta"), "charset", "utf-8"),
		meta("name", "generator", generator),
		meta("http-equiv", "Content-Security-Policy", policy),
		meta("name", "viewport", "width=device-width, initial-scale=1"),
		textIn("title", fmt.Sprint(p.Verdict, ": ", p.Title)),
		textIn("style", styleSheet),
	)
}

func (p page) figures() *html.Node {
	e := p.Evidence
	if e == nil {
		return nil
	}
	figure := func(number any, label string) *html.Node { return tag("li", textIn("b", number), text(" "+label)) }
	return tag("ul.figures",
		figure(e.Inputs, "inputs agreed"),
		when(!e.Branches.Original.IsEmpty(), figure(e.Branches.Original, "branches taken in the original")),
		when(!e.Branches.Other.IsEmpty(), figure(e.Branches.Other, "branches taken in the other")),
		when(!e.Mutants.IsEmpty(), figure(e.Mutants, "mutants caught")),
	)
}

func (p page) checks() *html.Node {
	table := tag("table")
	for _, c := range p.Checks {
		add(table, tag("tr",
			with(textIn("th", c.Name), "scope", "row"),
			tag("td.narrow", badge(string(c.Verdict))),
			tag("td.wide", text(c.Summary), folded("Log", c.Log)),
		))
	}
	return table
}

func (p page) functions() *html.Node {
	count := func(n int) *html.Node { return tag("td.count", when(n > 0, text(n))) }
	table := tag("table", tag("tr",
		textIn("th", "Name"),
		textIn("th", "State"),
		textIn("th", "Details"),
		textIn("th.count", "Witnesses"),
		when(p.HasCode, textIn("th.count", "Missed lines")),
		when(p.HasCode, textIn("th.count", "Surviving mutants")),
	))
	for _, s := range p.Functions {
		add(table, tag("tr",
			tag("td.name", link(s.Anchor, s.Name), when(p.NamesFiles, textIn("span.muted", " "+s.File))),
			tag("td.narrow", badge(s.State)),
			textIn("td", s.Text),
			count(len(s.Witnesses)),
			when(p.HasCode, count(s.Code.Missed())),
			when(p.HasCode, count(s.Code.Survivors())),
		))
	}
	if p.Rest.Missed()+p.Rest.Survivors() > 0 {
		name := with(tag("td", link(restAnchor, restTitle)), "colspan", "4")
		add(table, tag("tr", name, count(p.Rest.Missed()), count(p.Rest.Survivors())))
	}
	return table
}

func (p page) legend() *html.Node {
	if !p.HasCode {
		return textIn("p.muted", "This run has no record of the code that its inputs reached.")
	}
	key := func(class, meaning string) *html.Node { return tag("li", tag("span.key."+class), text(" "+meaning)) }
	return tag("ul.legend",
		key("reached", "every branch taken"),
		key("partial", "some branch not taken"),
		key("unreached", "reached by no input"),
		key("survivor", "a planted fault that no input caught"),
		textIn("li", "Nothing is counted on a line without a mark."),
	)
}
