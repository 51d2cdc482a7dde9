package config

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"reflect"
	"strings"
	"testing"

	"vouch/shell/sandbox/sandboxtest"
)

var update = flag.Bool("update", false, "rewrite the table in docs/settings.md")

const (
	settingsPage = "../../docs/settings.md"
	tableHeader  = "| Key | Default | Takes | A project may | Meaning |\n|---|---|---|---|---|\n"
)

func TestSettingsPageIsCurrent(t *testing.T) {
	before, rest, _ := strings.Cut(sandboxtest.Read(settingsPage), tableHeader)
	_, after, _ := strings.Cut("\n"+rest, "\n\n") // the table ends at a blank line
	want := before + tableHeader + tableRows(t) + "\n" + after
	if *update {
		if err := os.WriteFile(settingsPage, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if sandboxtest.Read(settingsPage) != want {
		t.Error("docs/settings.md is out of date: run go test ./runtime/config -update")
	}
}

// tableRows returns a row of Markdown for each setting.
func tableRows(t *testing.T) string {
	comments := settingComments(t)
	defaults := Default()
	var rows strings.Builder
	for _, f := range fields(&defaults) {
		if comments[f.key] == "" {
			t.Errorf("%s has no comment in settings.go", f.key)
		}
		value := ""
		if !f.value.IsZero() || f.value.Kind() == reflect.Bool {
			value = fmt.Sprintf("`%#v`", f.value)
		}
		fmt.Fprintf(&rows, "| `%s` | %s | %s | %s | %s |\n",
			f.key, value, f.describeAllowed(), f.projectMay, comments[f.key])
	}
	return rows.String()
}

// settingComments reads settings.go, and returns the comment above each setting, by key.
func settingComments(t *testing.T) map[string]string {
	file, err := parser.ParseFile(token.NewFileSet(), "settings.go", nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	namedTypes := map[string]ast.Expr{}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.TypeSpec); ok {
			namedTypes[spec.Name.Name] = spec.Type
		}
	}
	comments := map[string]string{}
	var collect func(prefix string, typ ast.Expr)
	collect = func(prefix string, typ ast.Expr) {
		switch typ := typ.(type) {
		case *ast.Ident:
			collect(prefix, namedTypes[typ.Name])
		case *ast.StructType:
			for _, f := range typ.Fields.List {
				key := prefix + reflect.StructTag(strings.Trim(f.Tag.Value, "`")).Get("toml")
				comments[key] = strings.Join(strings.Fields(f.Doc.Text()), " ")
				collect(key+".", f.Type)
			}
		}
	}
	collect("", namedTypes["Settings"])
	return comments
}
