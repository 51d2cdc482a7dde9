package translate

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"vouch/runtime/check"
)

var coordinates = regexp.MustCompile(`(?m)^\s*([\w.-]+):([\w.-]+):(\d[\w.-]*)\s*$`)

// scaffoldJava adds the libraries that the model has named to the project's
// build file. Without one, a translation needs none unless it has libraries.
func scaffoldJava(p project, at place, needs needs) map[string]string {
	module, hasBuild := check.Nearest(p.snapshot, at.File, javaBuildFiles...)
	file := path.Join(module, "pom.xml")
	if !hasBuild {
		file = path.Join(path.Dir(at.File), "pom.xml")
	}
	for _, name := range javaBuildFiles[1:] {
		if hasBuild && !p.snapshot[file].Exists() {
			file = path.Join(module, name)
		}
	}
	text, entries := p.text(file), ""
	for _, m := range coordinates.FindAllStringSubmatch(needs.libraries, -1) {
		switch {
		case strings.Contains(text, m[2]):
		case path.Ext(file) == ".xml":
			entries += fmt.Sprintf("    <dependency>\n      <groupId>%s</groupId>\n      <artifactId>%s</artifactId>\n      <version>%s</version>\n    </dependency>\n", m[1], m[2], m[3])
		default:
			entries += fmt.Sprintf("    implementation(\"%s:%s:%s\")\n", m[1], m[2], m[3])
		}
	}
	if !hasBuild {
		template, _ := helperFiles.ReadFile("helpers/pom.xml") // it is embedded
		text = strings.ReplaceAll(string(template), "NAME", strings.ToLower(className(at.File)))
	}
	// Plugins, profiles and dependencyManagement have lists of their own.
	own := nested.ReplaceAllStringFunc(text, func(m string) string { return strings.Repeat(" ", len(m)) })
	switch end, last := closingList.FindStringIndex(own), strings.LastIndex(text, "</project>"); {
	case entries == "":
		return nil
	case path.Ext(file) != ".xml":
		text += "\ndependencies {\n" + entries + "}\n"
	case end != nil:
		text = text[:end[0]] + entries + text[end[0]:]
	case last >= 0:
		text = text[:last] + "  <dependencies>\n" + entries + "  </dependencies>\n" + text[last:]
	}
	return map[string]string{file: text}
}

var (
	nested      = regexp.MustCompile(`(?s)<!--.*?-->|<dependencyManagement>.*?</dependencyManagement>|<build>.*?</build>|<profiles>.*?</profiles>`)
	closingList = regexp.MustCompile(`[ \t]*</dependencies>`)
)
