package cli

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"assay/internal/evidence"
	"assay/internal/provenance"
	"assay/internal/skill"
	"assay/internal/source"
	"assay/internal/store"
	"assay/internal/terminal"
)

func init() { register(newVerifyCommand) }

// verified is one skill's entry in the report.
type verified struct {
	Name       string              `json:"name"`
	Path       string              `json:"path"`
	Hash       string              `json:"hash"`
	Provenance evidence.Provenance `json:"provenance"`
}

func newVerifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "verify [SKILL...]",
		GroupID: groupInspect,
		Short:   "Say who shipped a skill, and whether it has changed since",
		Long: `Check a skill's signature, offline, against the signers in your policy.
A file that is changed, missing or unsigned fails it. A valid signature says
who shipped a skill, not that it is safe.`,
		Example: `  assay verify skills/pdf
  assay verify pdf-1.2.tar.gz
  assay verify skills/pdf --artifact pdf-1.2.tar.gz --signature packslip.sigstore.json`,
	}
	format, loadPolicy := formatFlag(cmd), policyFlag(cmd)
	signature := cmd.Flags().String("signature", "", "a signature `file` that is neither in the skill nor beside its archive")
	artifact := cmd.Flags().String("artifact", "", "the signed `archive` that the skill was unpacked from")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		operator, err := loadPolicy("")
		if err != nil {
			return err
		}
		trust, err := provenance.Load(operator.Signers)
		if err != nil {
			return err
		}
		skills, err := verifyTargets(trust, args, *signature, *artifact)
		if err != nil {
			return err
		}
		records, err := store.Open()
		for _, s := range skills {
			if err == nil && s.Provenance.Format != "" {
				err = store.Provenances.Put(records, s.Hash, trust.Key(), s.Provenance)
			}
		}
		if err != nil {
			printError(fmt.Errorf("warning: the result was not kept for later checks: %w", err))
		}
		if *format == "json" {
			err = writeJSON(cmd.OutOrStdout(), struct {
				Schema int        `json:"schema"`
				Skills []verified `json:"skills"`
			}{evidence.Schema, skills})
		} else {
			err = printVerified(cmd.OutOrStdout(), skills, len(operator.Signers) > 0)
		}
		if err == nil && slices.ContainsFunc(skills, func(s verified) bool { return !s.Provenance.Verified }) {
			return errSkillFailed
		}
		return err
	}
	return cmd
}

func verifyTargets(trust *provenance.Trust, targets []string, signature, artifact string) (skills []verified, err error) {
	groups := slices.Collect(slices.Chunk(targets, 1))
	if len(groups) == 0 {
		groups = append(groups, nil)
	}
	for _, group := range groups {
		refs, err := findSkills(group)
		if err != nil {
			return nil, err
		}
		archive := artifact
		if archive == "" && len(group) == 1 && isRegularFile(group[0]) && !skill.IsDocument(filepath.Base(group[0])) {
			archive = group[0]
		}
		verify, err := chooseVerifier(trust, signature, archive)
		if err != nil {
			return nil, err
		}
		skills = slices.AppendSeq(skills, source.Map(refs, func(b *skill.Bundle) verified {
			return verified{b.Name(), b.Path, b.Hash, verify(b)}
		}))
	}
	return skills, nil
}

// chooseVerifier uses an archive's signature if it has one, and else each skill's own.
func chooseVerifier(trust *provenance.Trust, signatureFile, archive string) (func(*skill.Bundle) evidence.Provenance, error) {
	if archive != "" {
		if _, err := os.Stat(archive); err != nil {
			return nil, err
		}
		beside := []string{archive + ".sigstore.json", archive + ".sigstore", filepath.Join(filepath.Dir(archive), "packslip.sigstore.json")}
		if i := slices.IndexFunc(beside, isRegularFile); i >= 0 {
			signatureFile = cmp.Or(signatureFile, beside[i])
		}
	}
	signature, err := readSignature(signatureFile)
	if err != nil {
		return nil, err
	}
	if archive == "" || signature == nil || provenance.ListsFiles(signature) {
		return func(b *skill.Bundle) evidence.Provenance { return trust.Skill(b, signature) }, nil
	}
	file, err := os.Open(archive)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	digest := sha256.New()
	if _, err := io.Copy(digest, file); err != nil {
		return nil, err
	}
	refs, err := findSkills([]string{archive})
	if err != nil {
		return nil, err
	}
	release := trust.Release(signature, digest.Sum(nil))
	shipped := slices.Collect(source.Map(refs, func(b *skill.Bundle) *skill.Bundle { return b }))
	return func(b *skill.Bundle) evidence.Provenance { return provenance.Within(release, shipped, b) }, nil
}

func readSignature(path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, provenance.MaxSignatureBytes+1))
	return data, errors.Join(err, file.Close())
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func printVerified(w io.Writer, skills []verified, anyTrusted bool) error {
	var text []byte
	passed := 0
	for _, s := range skills {
		if p := s.Provenance; p.Verified {
			passed++
			text = fmt.Appendf(text, "verified      %s: shipped by %s (%s)\n", terminal.Escape(s.Path), terminal.Escape(p.Signer), p.Format)
			continue
		}
		text = fmt.Appendf(text, "NOT VERIFIED  %s\n", terminal.Escape(s.Path))
		for _, problem := range s.Provenance.Problems {
			text = fmt.Appendf(text, "  %s\n", terminal.Escape(problem))
		}
	}
	text = fmt.Appendf(text, "\n%d of %d verified.\n", passed, len(skills))
	if passed > 0 {
		text = append(text, "A signature says who shipped a skill. To see what it does, run `assay check`.\n"...)
	}
	if !anyTrusted {
		text = append(text, "Your policy trusts no signer. Add one to it, or to a file that you name with --policy:\n\n  signers:\n    - {name: Vendor, authority: vendor-root.pem}\n"...)
	}
	_, err := w.Write(text)
	return err
}
