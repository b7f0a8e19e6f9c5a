package plugin

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// asScript rewrites a module, which the engine cannot run, as an expression
// whose value is the module's exports. CommonJS modules work as they are.
func asScript(source string) (string, error) {
	tree, err := js.Parse(parse.NewInputString(source), js.Options{})
	if problem, ok := errors.AsType[*parse.Error](err); ok {
		return "", fmt.Errorf("line %d: %s", problem.Line, problem.Message)
	} else if err != nil {
		return "", err
	}
	var body, exports strings.Builder
	for _, statement := range tree.List {
		switch statement := statement.(type) {
		case *js.ImportStmt:
			return "", noImports(statement.Module)
		case *js.ExportStmt:
			if statement.Module != nil {
				return "", noImports(statement.Module)
			}
			rewriteExport(statement, &body, &exports)
		default:
			statement.JS(&body)
		}
		body.WriteString("\n;\n")
	}
	return `(function (module, exports) {"use strict";` + body.String() + exports.String() + `; return module.exports})`, nil
}

func noImports(module []byte) error {
	return fmt.Errorf("it imports %s, but a plugin has no access to other files or to Node; bundle it into one file", module)
}

func rewriteExport(statement *js.ExportStmt, body, exports *strings.Builder) {
	if statement.Default {
		body.WriteString("module.exports.default = ")
	}
	if statement.Decl != nil {
		statement.Decl.JS(body)
	}
	// Only the two names that a plugin's rules may have are of interest.
	if declaration, ok := statement.Decl.(*js.VarDecl); ok {
		for _, element := range declaration.List {
			if name, ok := element.Binding.(*js.Var); ok && string(name.Data) == "rules" {
				exports.WriteString("module.exports.rules = rules;")
			}
		}
	}
	for _, alias := range statement.List {
		local := alias.Name
		if local == nil {
			local = alias.Binding
		}
		if name := string(alias.Binding); name == "rules" || name == "default" {
			fmt.Fprintf(exports, "module.exports.%s = %s;", name, local)
		}
	}
}
