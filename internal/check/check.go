// Package check is the pipeline that the command line, the server and the
// Action share: lint, scan, stored evidence, verdict. It runs nothing from a
// skill, and builds for the browser.
package check

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"assay/internal/config"
	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/lint"
	"assay/internal/osv"
	"assay/internal/permissions"
	"assay/internal/policy"
	"assay/internal/scan"
	"assay/internal/scan/pairs"
	"assay/internal/skill"
	"assay/internal/source"
	"assay/internal/store"
	"assay/internal/trial/rule"
	"assay/internal/verdict"
)

// Options say what a check may consult. The zero value touches no disk.
type Options struct {
	// Store holds the evidence of trials, tests, measurements and reviews.
	Store *store.Store
	// Configs finds each skill's lint levels.
	Configs *config.Finder
	// Advisories is where dependencies are looked up, or nil for nowhere.
	Advisories *osv.Database
	// Policy is the operator's, or nil for the default.
	Policy *policy.Policy
	// Warn hears of what is wrong outside the skill, such as a broken
	// assay.yaml. It may be called from many goroutines.
	Warn func(error)
}

func (o Options) warn(err error) {
	if err != nil && o.Warn != nil {
		o.Warn(err)
	}
}

// Bundle assesses one skill. It is safe to call from many goroutines.
func Bundle(b *skill.Bundle, options Options) evidence.Assessment {
	a := evidence.Assessment{
		Name: excerpt(b.Name(), maxName), Description: excerpt(b.Document.Description, maxDescription),
		Path: b.Path, Plugin: b.Plugin, Hash: b.Hash, Files: len(b.Files), Bytes: b.Size(),
		Findings: []finding.Finding{}, Effects: []effect.Predicted{}, Unread: append([]finding.Unread{}, b.Unread...),
	}
	guarded(&a, func() { addScan(&a, b, options) })
	guarded(&a, func() { addLint(&a, b, options) })
	var attempts []evidence.Attempt
	if options.Store != nil && options.Store.Has(b.Hash) {
		addStored(&a, *options.Store)
		var err error
		attempts, err = permissions.Attempts(*options.Store, b.Hash)
		options.warn(err)
	}
	guarded(&a, func() { a.Permissions = permissions.Table(b, options.Policy, a.Effects, attempts) })
	slices.SortStableFunc(a.Findings, finding.Compare)
	verdict.Decide(&a, verdict.Options{TrustReview: options.Policy != nil && options.Policy.ReviewCounts})
	return a
}

// Each assesses skills on every core, and yields them in order.
func Each(refs []source.Ref, options Options) iter.Seq[evidence.Assessment] {
	return source.Map(refs, func(b *skill.Bundle) evidence.Assessment { return Bundle(b, options) })
}

// All assesses skills and the pairs among them. It keeps every result in memory.
func All(refs []source.Ref, options Options) evidence.Report {
	skills := slices.AppendSeq(make([]evidence.Assessment, 0, len(refs)), Each(refs, options))
	return evidence.Report{Schema: evidence.Schema, Skills: skills, Pairs: Pairs(skills)}
}

// Pairs finds the skills that complete an attack together. It needs only
// their names, paths and contacts.
func Pairs(skills []evidence.Assessment) []evidence.Pair {
	return append([]evidence.Pair{}, pairs.Find(skills)...)
}

// Contacts keeps only what Pairs needs of a stream of assessments.
type Contacts struct{ skills []evidence.Assessment }

// Add takes the next skill.
func (c *Contacts) Add(a evidence.Assessment) {
	if len(a.Contacts) > 0 {
		c.skills = append(c.skills, evidence.Assessment{Name: a.Name, Path: a.Path, Hash: a.Hash, Contacts: a.Contacts})
	}
}

// Pairs finds the pairs among the skills so far.
func (c *Contacts) Pairs() []evidence.Pair { return Pairs(c.skills) }

// Rules describes every rule that a check applies: security first, then lint.
func Rules() []finding.Rule {
	return slices.Concat(scan.Rules(), osv.Rules(), permissions.Rules(), rule.All(), lint.Rules())
}

// guarded keeps a fault in one skill's analysis from stopping the rest, or
// from passing for a clean result.
func guarded(a *evidence.Assessment, step func()) {
	defer func() {
		if fault := recover(); fault != nil {
			a.Unread = append(a.Unread, finding.Unread{File: ".", Reason: fmt.Sprintf("the analysis failed, which is a fault in Assay: %v", fault)})
		}
	}()
	step()
}

func addScan(a *evidence.Assessment, b *skill.Bundle, options Options) {
	result := scan.Bundle(b)
	a.Findings = append(a.Findings, result.Findings...)
	a.Effects = append(a.Effects, result.Effects...)
	for _, unread := range result.Unread {
		if !slices.Contains(b.Unread, unread) {
			a.Unread = append(a.Unread, unread)
		}
	}
	advised, coverage := options.Advisories.Check(result.Dependencies)
	a.Findings = append(a.Findings, advised...)
	a.Coverage, a.Contacts = append(result.Coverage, coverage...), result.Contacts
}

func addLint(a *evidence.Assessment, b *skill.Bundle, options Options) {
	settings := config.Default()
	if options.Configs != nil {
		var err error
		settings, err = options.Configs.Find(b.Dir)
		options.warn(err)
	}
	a.Findings = append(a.Findings, lint.Bundle(b, settings)...)
	a.Findings = append(a.Findings, lint.Configure(permissions.Check(b, a.Effects), settings)...)
}

// Lint applies the rules about how a skill is written, without a scan.
func Lint(b *skill.Bundle, settings config.Config) []finding.Finding {
	if b.Document.File == "" {
		return lint.Unreadable(b)
	}
	manifest := slices.DeleteFunc(permissions.Check(b, nil), func(f finding.Finding) bool { return f.Category != finding.Lint })
	return lint.Configure(append(lint.Bundle(b, settings), manifest...), settings)
}

// What a report keeps of a name and a description, in characters.
const maxName, maxDescription = 200, 2000

func excerpt(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "…"
		}
	}
	return strings.Clone(text)
}
