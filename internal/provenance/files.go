package provenance

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"assay/internal/finding"
	"assay/internal/skill"
)

// maxProblems is how many differing files are named.
const maxProblems = 20

// compare checks that a bundle is the signed files and its own signature, and
// nothing else. The hash decides, as it also covers files too large to keep.
func compare(b *skill.Bundle, signed []skill.File, signatureFile string) []error {
	var expected []skill.File
	for _, file := range signed {
		present := b.File(file.Path)
		file.Litter = present != nil && present.Litter
		expected = append(expected, file)
	}
	if own := b.File(signatureFile); own != nil {
		expected = append(expected, *own)
	}
	if !b.Partial && skill.New("", nil, nil, expected...).Hash == b.Hash {
		return nil
	}
	return differences(b, signed, signatureFile)
}

// differences explains why a bundle is not what was signed. It gives at least one reason.
func differences(b *skill.Bundle, signed []skill.File, signatureFile string) (problems []error) {
	listed := map[string]bool{signatureFile: true}
	for _, want := range signed {
		listed[want.Path] = true
		switch file := b.File(want.Path); {
		case want.Litter:
		case file == nil:
			if !slices.ContainsFunc(b.Unread, func(u finding.Unread) bool { return u.File == want.Path }) {
				problems = append(problems, fmt.Errorf("%s was signed, but is missing", want.Path))
			}
		case file.Digest == want.Digest:
		case sha256.Sum256(bytes.ReplaceAll(file.Data, []byte("\r\n"), []byte("\n"))) == want.Digest:
			problems = append(problems, fmt.Errorf("%s has changed since it was signed, in its line ends only: check it out with git's core.autocrlf=false", want.Path))
		default:
			problems = append(problems, fmt.Errorf("%s has changed since it was signed", want.Path))
		}
	}
	for _, file := range b.Files {
		if !listed[file.Path] && !file.Litter {
			problems = append(problems, fmt.Errorf("%s is not signed; remove it, or ask for it to be signed", file.Path))
		}
	}
	for _, unread := range b.Unread {
		problems = append(problems, fmt.Errorf("%s could not be compared: %s", unread.File, unread.Reason))
	}
	if extra := len(problems) - maxProblems; extra > 0 {
		return append(problems[:maxProblems], fmt.Errorf("%d more files differ", extra))
	}
	if len(problems) == 0 {
		return []error{errors.New("its files are not those that were signed")}
	}
	return problems
}
