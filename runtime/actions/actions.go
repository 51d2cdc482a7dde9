// Package actions is the table of what the user can ask for.
//
// An action is one row of [Builtin]: its name, where an editor offers it, how its runs are titled, and its recipe.
// The language server and the command line read the table, so adding an action takes a row and a recipe.
package actions

import (
	"path/filepath"
	"slices"
	"strings"

	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/runtime/translate"
)

// The names of the actions that other packages start themselves, such as `vouch translate`.
const (
	Translate = "translate"
	Compare   = "compare"
	Adapt     = "adapt"
	Do        = "do"
	Plan      = "plan"
)

// custom is the name of the action that stands for all those in the settings. Request.Name says which is meant.
const custom = "own"

// A Kind is the section of an editor's menu that an action belongs in.
type Kind int

const (
	// Rewrite is for an action on the code at the cursor.
	Rewrite Kind = iota
	// QuickFix is for an action that responds to something there, such as a diagnostic.
	QuickFix
)

// An Action is one row of the table.
type Action struct {
	// Name identifies the action in a request, and so in the journal and on the wire.
	Name string
	// Title is its name in an editor's menu.
	Title string
	Kind  Kind
	// Offer returns the menu entries that the action has at a place. Its second argument is the default entry,
	// with the action's title and a request for that place. If Offer is nil, the action is in no menu.
	Offer func(Place, Entry) []Entry

	// ByFlag says that `vouch run --action NAME` starts it.
	ByFlag bool
	// NeedsText says that it cannot start without an instruction.
	NeedsText bool

	// RunTitle returns the title of one of its runs. If it is nil or returns "", the title is made of its name and
	// the request.
	RunTitle func(record.Request) string
	// ShownIn returns the file in which an editor lets the user cancel a run. If it is nil, that is Request.Path.
	ShownIn func(record.Request) string
	// Result says what its runs produce.
	Result runs.Result
	Recipe runs.Recipe
}

// A Table lists actions in the order of an editor's menu.
type Table []Action

// Builtin returns vouch's actions.
func Builtin() Table {
	return Table{
		{
			Name:      Do,
			Title:     "Do this",
			Kind:      QuickFix,
			Offer:     onInstruction,
			ByFlag:    true,
			NeedsText: true,
			Recipe:    runs.Recipe{Make: followInstruction, Check: checkChanges, PromptFiles: promptFiles},
		},
		{
			Name:   Plan,
			Title:  "Plan this",
			Kind:   QuickFix,
			Offer:  onInstruction,
			Recipe: runs.Recipe{Make: planAndExecute, Check: checkPlanned, PromptFiles: promptFiles},
		},
		{
			Name:   "fix",
			Title:  "Fix this problem",
			Kind:   QuickFix,
			Offer:  onDiagnostic,
			ByFlag: true,
			Recipe: runs.Recipe{Make: fix, Check: checkChanges, PromptFiles: promptFiles},
		},
		{
			Name:     Compare,
			Title:    "Compare with the original",
			Kind:     Rewrite,
			Offer:    onTranslation,
			RunTitle: comparisonTitle,
			ShownIn:  func(r record.Request) string { return r.Other },
			Result:   runs.ResultReport,
			Recipe:   runs.Recipe{Make: compareFiles, Check: checkComparison},
		},
		{
			// It is offered on the result of a comparison, and not at a place in a file.
			Name:     Adapt,
			RunTitle: func(r record.Request) string { return "adapter for " + filepath.Base(r.Other) },
			ShownIn:  func(r record.Request) string { return r.Other },
			Result:   runs.ResultAdapter,
			Recipe:   runs.Recipe{Make: writeAdapter, Check: checkAdapter},
		},
		{
			Name:     Translate,
			Title:    "Translate",
			Kind:     Rewrite,
			Offer:    forEachTarget,
			RunTitle: translationTitle,
			Recipe:   translate.Recipe(),
		},
		{
			Name:   "refactor",
			Title:  "Refactor",
			Kind:   Rewrite,
			Offer:  OnCode,
			ByFlag: true,
			Recipe: runs.Recipe{Make: refactor, Check: checkRefactoring, PromptFiles: promptFiles},
		},
		{
			Name:   "test",
			Title:  "Write tests",
			Kind:   Rewrite,
			Offer:  OnCode,
			ByFlag: true,
			Recipe: runs.Recipe{Make: writeTests, Check: checkTests, PromptFiles: promptFiles},
		},
		{
			Name:   "explain",
			Title:  "Explain",
			Kind:   Rewrite,
			Offer:  OnCode,
			ByFlag: true,
			Result: runs.ResultAnswer,
			Recipe: runs.Recipe{Make: explain, PromptFiles: promptFiles},
		},
		{
			Name:   custom,
			Kind:   Rewrite,
			Offer:  forEachCustom,
			Recipe: runs.Recipe{Make: runCustom, Check: checkChanges, PromptFiles: promptFiles},
		},
	}
}

func translationTitle(r record.Request) string {
	if r.To == "" {
		return ""
	}
	return r.Action + " " + filepath.Base(r.Path) + " to " + r.To
}

func comparisonTitle(r record.Request) string {
	if r.Other == "" {
		return ""
	}
	return r.Action + " " + filepath.Base(r.Path) + " with " + filepath.Base(r.Other)
}

// Lookup returns the row with this name, or the zero Action if there is none.
func (t Table) Lookup(name string) Action {
	i := slices.IndexFunc(t, func(a Action) bool { return a.Name == name })
	if i < 0 {
		return Action{}
	}
	return t[i]
}

// Recipes returns what the engine needs to drive and to show the runs of each action.
func (t Table) Recipes() runs.Recipes {
	recipes := runs.Recipes{}
	for _, action := range t {
		recipe := action.Recipe
		recipe.Title = action.RunTitle
		recipe.Result = action.Result
		recipes[action.Name] = recipe
	}
	return recipes
}

// FlagValues lists, for a help text or an error, the names that `--action` takes.
func (t Table) FlagValues() string {
	var names []string
	for _, action := range t {
		if action.ByFlag {
			names = append(names, action.Name)
		}
	}
	return strings.Join(names, ", ")
}

// WithFlag returns a request with the action that a value of `--action` names.
// Any value that is not in the table is taken for the title of an action in the settings.
func (t Table) WithFlag(r record.Request, value string) record.Request {
	if t.Lookup(value).ByFlag {
		r.Action = value
	} else {
		r.Action = custom
		r.Name = value
	}
	return r
}

// ShownIn returns the file in which an editor lets the user cancel the run of a request.
func (t Table) ShownIn(r record.Request) string {
	if shownIn := t.Lookup(r.Action).ShownIn; shownIn != nil {
		return shownIn(r)
	}
	return r.Path
}
