// Package all lists the languages that vouch is built with. A new language is a folder beside this one, and a row here.
package all

import (
	"vouch/runtime/lang"
	"vouch/runtime/lang/c"
	"vouch/runtime/lang/golang"
	"vouch/runtime/lang/java"
	"vouch/runtime/lang/node"
	"vouch/runtime/lang/python"
	"vouch/runtime/lang/rust"
)

// Register registers them. Their order is that of menus and messages, and of their programs on PATH.
func Register() {
	lang.Register(
		golang.Language,
		java.Language,
		python.Language,
		node.JavaScript,
		node.TypeScript,
		c.C,
		c.CPP,
		rust.Language,
	)
}
