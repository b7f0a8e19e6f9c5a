// Package cli is the command line: one file a command, flags in, exit code out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"assay/internal/failure"
	"assay/internal/terminal"
)

// exitCode ends a command whose result has been printed already.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// Any other error is wrong usage or unusable input, unless the failure package marks it.
const (
	errSkillFailed    exitCode = 1
	errUsage          exitCode = 2
	errInfrastructure exitCode = 3
)

// The sections of the help.
const (
	groupInspect = "inspect"
	groupAuthor  = "author"
	groupEnforce = "enforce"
	groupSetUp   = "set-up"
)

// commands is filled by each command's file, so that adding one touches nothing else.
var commands []func() *cobra.Command

func register(newCommands ...func() *cobra.Command) { commands = append(commands, newCommands...) }

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "assay",
		Short:         "Know what an agent skill does before your agent does it",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddGroup(
		&cobra.Group{ID: groupInspect, Title: "Before you install a skill:"},
		&cobra.Group{ID: groupAuthor, Title: "While you write one:"},
		&cobra.Group{ID: groupEnforce, Title: "To bound and guard skills:"},
		&cobra.Group{ID: groupSetUp, Title: "Set-up and services:"},
	)
	for _, newCommand := range commands {
		root.AddCommand(newCommand())
	}
	return root
}

// Main runs the command line and returns the exit code.
func Main() int {
	err := newRoot().ExecuteContext(context.Background())
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	printError(err)
	if failure.IsInfrastructure(err) {
		return int(errInfrastructure)
	}
	return int(errUsage)
}

// interruptible returns a context that ends on Ctrl-C or SIGTERM, which then no
// longer end the process until stop is called.
func interruptible(parent context.Context) (ctx context.Context, stop context.CancelFunc) {
	return signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM)
}

// printError escapes the message, which may quote a skill.
func printError(err error) {
	for line := range strings.SplitSeq("assay: "+strings.TrimSpace(err.Error()), "\n") {
		fmt.Fprintln(os.Stderr, terminal.Escape(strings.ReplaceAll(line, "\t", "  ")))
	}
}
