package uplift

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// word is a word of a check's command that could name a file.
type word struct {
	path string
	// runs says that it is the program, or the script that an interpreter is given.
	runs bool
	// onPath says that it is a program that the shell looks up, and no path.
	onPath bool
}

var (
	interpreters = []string{"sh", "bash", "dash", "zsh", "source", ".", "python", "node", "deno", "bun", "tsx", "ruby", "perl", "php", "pytest", "unittest", "bats", "Rscript"}
	// wrappers pass the rest of the command on.
	wrappers = []string{"env", "exec", "timeout", "command", "uv", "npx", "run"}
)

// commandWords lists the literal words of the checks' commands.
func commandWords(checks []Check) []word {
	var words []word
	add := func(text string, runs bool) {
		if name, err := local("", text); err == nil {
			words = append(words, word{path: name, runs: runs})
		}
	}
	for _, c := range checks {
		script, err := parseCommand(c.Command)
		if err != nil {
			continue // validation has refused it
		}
		syntax.Walk(script, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Redirect:
				if node.Op == syntax.RdrIn {
					add(literal(node.Word), false)
				}
			case *syntax.CallExpr:
				interpreted, program := false, true
				for i, arg := range node.Args {
					text := literal(arg)
					if i == 0 && text != "" && !strings.Contains(text, "/") {
						words = append(words, word{path: text, onPath: true})
					}
					base := strings.TrimRight(path.Base(text), "0123456789.")
					switch {
					case strings.HasPrefix(text, "-"):
					case (program || interpreted) && (slices.Contains(interpreters, base) || text == "."):
						interpreted, program = true, false
					case (program || interpreted) && (slices.Contains(wrappers, base) || strings.Contains(text, "=") || base == ""):
					case program && !strings.Contains(text, "/"):
						program = false
					default:
						add(text, interpreted || program)
						interpreted, program = false, false
					}
				}
			}
			return true
		})
	}
	return words
}

func parseCommand(command string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(command), "command")
}

// literal returns a word without its quotes, or "" if it has to be computed.
func literal(w *syntax.Word) string {
	computed := false
	syntax.Walk(w, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ArithmExp:
			computed = true
		}
		return !computed
	})
	if computed {
		return ""
	}
	text, _ := expand.Literal(&expand.Config{}, w)
	return text
}
