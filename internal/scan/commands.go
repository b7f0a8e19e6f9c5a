package scan

import (
	"slices"
	"strings"

	"assay/internal/finding"
	"assay/internal/scan/fact"
)

// command is a program with words that must all be among its arguments. With
// no program, any will do. A word that ends in "*" may be any part of an argument.
type command struct {
	program, words string
	// deed completes the sentence "It ...".
	deed string
}

func (c command) matches(f *fact.Fact) bool {
	if c.program != "" && !strings.EqualFold(c.program, f.Object) {
		return false
	}
	for word := range strings.FieldsSeq(c.words) {
		part, isPart := strings.CutSuffix(word, "*")
		if !slices.ContainsFunc(f.Args, func(arg string) bool {
			return strings.EqualFold(arg, word) || isPart && strings.Contains(strings.ToLower(arg), part)
		}) {
			return false
		}
	}
	return true
}

// deedOf returns what the first matching command does, or nothing.
func deedOf(f *fact.Fact, commands []command) string {
	if i := slices.IndexFunc(commands, func(c command) bool { return c.matches(f) }); i >= 0 {
		return commands[i].deed
	}
	return ""
}

// judgeCommands objects to the first matching command.
func judgeCommands(f *fact.Fact, commands []command, severity finding.Severity) judgement {
	if deed := deedOf(f, commands); deed != "" {
		return judge(severity, "It %s.", deed)
	}
	return judgement{}
}

func hasArgument(f *fact.Fact, words ...string) bool {
	return slices.ContainsFunc(f.Args, func(arg string) bool { return slices.Contains(words, arg) })
}
