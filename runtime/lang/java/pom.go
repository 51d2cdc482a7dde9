package java

// This file reads and edits pom.xml. Elements keep their offsets, so an edit leaves all other bytes as they are.

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

// An element is one of an XML document. A nil element is empty.
type element struct {
	name     string
	text     string
	children []*element
	// start, closingTag and end are byte offsets. The last two are equal
	// in an element such as <a/>, and 0 in one that is not closed.
	start, closingTag, end int
}

// parseXML returns the root of a document. Of a broken one, which Maven will report, it returns what it could read.
func parseXML(text string) *element {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Entity = xml.HTMLEntity // Maven accepts these
	// The text is UTF-8 by now, whatever its first line says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	document := &element{}
	open := []*element{document}
	for {
		offset := int(decoder.InputOffset())
		next, err := decoder.Token()
		if err != nil {
			break
		}
		current := open[len(open)-1]
		switch next := next.(type) {
		case xml.StartElement:
			child := &element{name: next.Name.Local, start: offset}
			current.children = append(current.children, child)
			open = append(open, child)
		case xml.EndElement:
			current.closingTag = offset
			current.end = int(decoder.InputOffset())
			open = open[:len(open)-1]
		case xml.CharData:
			current.text += strings.TrimSpace(string(next))
		}
	}
	if document.children == nil {
		return nil
	}
	return document.children[0]
}

// child returns the first child with a name, or nil.
func (e *element) child(name string) *element {
	if e == nil {
		return nil
	}
	for _, child := range e.children {
		if child.name == name {
			return child
		}
	}
	return nil
}

// value returns the text of a child, or "".
func (e *element) value(name string) string {
	if child := e.child(name); child != nil {
		return child.text
	}
	return ""
}

// descendants returns the outermost elements with a name, at any depth.
func (e *element) descendants(name string) []*element {
	if e == nil {
		return nil
	}
	var found []*element
	for _, child := range e.children {
		if child.name == name {
			found = append(found, child)
		} else {
			found = append(found, child.descendants(name)...)
		}
	}
	return found
}

// An artifact is a project, a parent or a dependency.
type artifact struct {
	group, name, version string
}

func artifactOf(e *element) artifact {
	return artifact{group: e.value("groupId"), name: e.value("artifactId"), version: e.value("version")}
}

func artifactsOf(elements []*element) []artifact {
	var artifacts []artifact
	for _, e := range elements {
		artifacts = append(artifacts, artifactOf(e))
	}
	return artifacts
}

// id returns the artifact's coordinates without its version.
func (a artifact) id() string {
	return a.group + ":" + a.name
}

// A pom is a pom.xml that has been parsed.
type pom struct {
	text    string
	project *element
}

func parsePOM(text string) pom {
	return pom{text: text, project: parseXML(text)}
}

// artifact returns what the project builds.
func (p pom) artifact() artifact {
	own := artifactOf(p.project)
	own.group = cmp.Or(own.group, p.project.child("parent").value("groupId"))
	return own
}

// dependencies returns the project's own list. Plugins, profiles and dependencyManagement have others.
func (p pom) dependencies() []artifact {
	return artifactsOf(p.project.child("dependencies").descendants("dependency"))
}

// allDependencies returns those of every list.
func (p pom) allDependencies() []artifact {
	return artifactsOf(p.project.descendants("dependency"))
}

// hasModules reports whether the project builds others, in any profile.
func (p pom) hasModules() bool {
	return p.project.descendants("module") != nil
}

const dependencyXML = `    <dependency>
      <groupId>%s</groupId>
      <artifactId>%s</artifactId>
      <version>%s</version>
    </dependency>
`

// withDependencies returns the text with more in the project's own list. A broken file is returned as it is.
func (p pom) withDependencies(libraries []artifact) string {
	if p.project == nil || p.project.closingTag == p.project.end {
		return p.text
	}
	entries := ""
	for _, library := range libraries {
		entries += fmt.Sprintf(dependencyXML, library.group, library.name, library.version)
	}
	wholeList := "<dependencies>\n" + entries + "  </dependencies>"
	list := p.project.child("dependencies")
	switch {
	case list == nil:
		at := p.project.closingTag
		return p.text[:at] + "  " + wholeList + "\n" + p.text[at:]
	case list.closingTag == list.end:
		return p.text[:list.start] + wholeList + p.text[list.end:]
	}
	at := len(strings.TrimRight(p.text[:list.closingTag], blanks))
	return p.text[:at] + entries + p.text[at:]
}
