package cli

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/evidence"
	"assay/internal/failure"
	"assay/internal/source"
)

// shard is the value of --shard.
type shard struct{ evidence.Shard }

// shardFlag adds --shard I/N. A command passes its skills through take, reports
// one entry of "skills" for each that is left, and adds the result of envelope
// to its JSON under "shard". That is all that "assay merge" needs.
func shardFlag(cmd *cobra.Command) *shard {
	s := &shard{evidence.Shard{Command: cmd.Name()}}
	cmd.Flags().Var(s, "shard", `do only part I of N; join the parts' JSON with "assay merge"`)
	return s
}

func (s *shard) Type() string { return "I/N" }

func (s *shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

func (s *shard) Set(value string) error {
	before, after, _ := strings.Cut(value, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return errors.New("write I/N with I from 1 to N, such as 2/4")
	}
	s.Index, s.Count = index, count
	return nil
}

// take returns this part's skills, which may be none.
func (s *shard) take(refs []source.Ref) []source.Ref {
	if s.Count == 0 {
		return refs
	}
	var part []source.Ref
	paths := sha256.New()
	for i, ref := range refs {
		_, _ = paths.Write([]byte(ref.Path + "\x00"))
		if i%s.Count == s.Index-1 {
			part = append(part, ref)
		}
	}
	s.Total, s.Run = len(refs), fmt.Sprintf("%x", paths.Sum(nil)[:8])
	return part
}

// envelope describes this part, given the error that the command is about to
// return. It is nil if the run is not split.
func (s *shard) envelope(result error) *evidence.Shard {
	if s.Count == 0 {
		return nil
	}
	part := s.Shard
	switch code, isCode := errors.AsType[exitCode](result); {
	case isCode:
		part.Exit = int(code)
	case failure.IsInfrastructure(result):
		part.Exit = int(errInfrastructure)
	case result != nil:
		part.Exit = int(errUsage)
	}
	return &part
}
