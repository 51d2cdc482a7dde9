package report

// This file draws the sections of the page: the witnesses and the code of each function, and the rest of the code.

import (
	"fmt"

	"golang.org/x/net/html"
)

const (
	restAnchor = "rest"
	restTitle  = "Shared and other code"
)

func (p page) sections() []*html.Node {
	var all []*html.Node
	for _, s := range p.Functions {
		all = append(all, when(p.HasCode || s.Witnesses != nil, p.section(s)))
	}
	return append(all, when(p.Witnesses != nil, p.otherWitnesses()), when(!p.Rest.IsEmpty(), p.rest()))
}

func (p page) section(s section) *html.Node {
	n := with(tag("section"), "id", s.Anchor)
	add(n, tag("h2", textIn("span.name", s.Name), text(" "), badge(s.State)))
	add(n, when(s.Witnesses == nil, textIn("p.muted", s.Text)))
	for _, w := range s.Witnesses {
		add(n, w.node())
	}
	for _, d := range s.Accepted {
		heading := tag("h3", text("Accepted difference in "), textIn("code", d.Scope))
		add(n, tag("div.finding.accepted", heading, textIn("p", d.Why)))
	}
	if !s.Code.IsEmpty() {
		add(n, s.Code.node())
	} else if !p.Rest.IsEmpty() {
		const remark = "No lines were found that are its alone: see the "
		add(n, tag("p.muted", text(remark), link(restAnchor, "shared code"), text(".")))
	}
	const early = "A search may end soon after a witness, before it has reached all that it could."
	add(n, when(s.Witnesses != nil && s.Code.Missed() > 0, textIn("p.muted", early)))
	return n
}

func (p page) otherWitnesses() *html.Node {
	title := "Witnesses"
	if p.Functions != nil {
		title = "Other witnesses"
	}
	n := tag("section", textIn("h2", title))
	for _, w := range p.Witnesses {
		add(n, w.node())
	}
	return n
}

func (p page) rest() *html.Node {
	details := tag("details",
		textIn("summary", "The lines of the compared files that are not shown above"),
		textIn("p.muted", "Code that runs only while a side loads or starts counts as reached by no input."),
		p.Rest.node(),
	)
	if p.Rest.Missed()+p.Rest.Survivors() > 0 {
		with(details, "open", "")
	}
	return with(tag("section", textIn("h2", restTitle), details), "id", restAnchor)
}

func (w witness) node() *html.Node {
	spec := "div.finding.witness"
	title := fmt.Sprint("Witness ", w.Number)
	if w.IsEdge {
		spec = "div.finding.edge"
		title += ", on an edge input"
	}
	n := tag(spec, textIn("h3", title), tag("p", textIn("code", w.Text)))
	for _, command := range w.Commands {
		add(n, textIn("pre", command))
	}
	original := tag("div", textIn("h4", "The original gives"), textIn("pre", w.Original))
	other := tag("div", textIn("h4", "The other gives"), textIn("pre", w.Other))
	add(n, tag("div.sides", original, other), folded("As a line for --cases", w.Case))
	return n
}

func (s sides) node() *html.Node {
	return tag("div.sides", sideNode("div.original", "Original", s.Original), sideNode("div.other", "Other", s.Other))
}

func sideNode(spec, title string, excerpts []excerpt) *html.Node {
	if len(excerpts) == 0 {
		return tag(spec, textIn("h4", title), textIn("p.muted", "Nothing was found on this side."))
	}
	n := tag(spec)
	for _, e := range excerpts {
		code := tag("div.code")
		for _, l := range e.Lines {
			add(code, when(l.FollowsGap, tag("hr")), l.node())
		}
		add(n, textIn("h4", title+" · "+e.Path), when(e.Lines != nil, code))
		add(n, when(e.Remark != "", textIn("p.muted", e.Remark)))
	}
	return n
}

func (l line) node() *html.Node {
	spec := "div.line"
	if l.Coverage != "" {
		spec += "." + string(l.Coverage)
	}
	n := tag(spec, textIn("span.number", l.Number), textIn("code", l.Text))
	add(n, when(l.Remark != "", textIn("span.remark", l.Remark)))
	for _, mutant := range l.Survivors {
		add(n, textIn("span.remark.survivor", "mutant not caught: "+mutant))
	}
	return n
}
