// Package lock keeps a repository's approvals in assay.lock, and judges skills
// against them.
package lock

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"assay/internal/effect"
	"assay/internal/finding"
	"assay/internal/policy"
	"assay/internal/textfile"
)

// Version is the format of a lock. Every later release must open it.
const Version = 1

// Lock is the approved skills. The zero value approves nothing.
type Lock struct {
	Version int `yaml:"version"`
	// Skills are keyed by their folders, as Site.Key names them.
	Skills map[string]*Entry `yaml:"skills"`
}

// Entry is the approval of one version of one skill.
type Entry struct {
	Name string `yaml:"name" json:"name"`
	Hash string `yaml:"hash" json:"hash"`
	// Scanner names the release and the rules that looked at the skill.
	Scanner string `yaml:"scanner" json:"scanner"`
	// Effects are what the scan predicted, and the hosts and secrets that a trial used.
	Effects Effects `yaml:"effects,omitempty" json:"effects"`
	// Manifest says whether the skill has one, and Requested what it lists.
	Manifest  bool                         `yaml:"manifest" json:"manifest"`
	Requested Effects                      `yaml:"requested,omitempty" json:"requested"`
	Grant     Effects                      `yaml:"grant,omitempty" json:"grant"`
	Evidence  map[policy.Requirement]Proof `yaml:"evidence,omitempty" json:"evidence,omitempty"`
	Accepted  []Acceptance                 `yaml:"accepted,omitempty" json:"accepted,omitempty"`
	// Files holds the start of each file's digest. It only serves to name what changed.
	Files map[string]string `yaml:"files" json:"-"`
}

// Proof is what meets one requirement: evidence, or else a waiver.
type Proof struct {
	Key          string `yaml:"key,omitempty" json:"key,omitempty"`
	Policy       string `yaml:"policy,omitempty" json:"policy,omitempty"`
	Agent        string `yaml:"agent,omitempty" json:"agent,omitempty"`
	AgentVersion string `yaml:"agent-version,omitempty" json:"agent_version,omitempty"`
	Model        string `yaml:"model,omitempty" json:"model,omitempty"`
	Signer       string `yaml:"signer,omitempty" json:"signer,omitempty"`
	// Waived is the operator's reason for going without.
	Waived  string `yaml:"waived,omitempty" json:"waived,omitempty"`
	Expires Date   `yaml:"expires,omitempty" json:"expires,omitempty"`
}

// Acceptance lets one finding stand.
type Acceptance struct {
	// ID changes with what the finding says and points at, but not with its line number.
	ID       string           `yaml:"id" json:"id"`
	Rule     string           `yaml:"rule" json:"rule"`
	Severity finding.Severity `yaml:"severity" json:"severity"`
	File     string           `yaml:"file" json:"file"`
	Line     int              `yaml:"line,omitempty" json:"line,omitempty"`
	Finding  string           `yaml:"finding" json:"finding"`
	Reason   string           `yaml:"reason" json:"reason"`
	Expires  Date             `yaml:"expires,omitempty" json:"expires,omitempty"`
}

// Effects is a set that is written one effect to a line.
type Effects effect.Set

// MarshalYAML implements yaml.Marshaler.
func (set Effects) MarshalYAML() (any, error) {
	lines := make([]string, len(set))
	for i, e := range set {
		lines[i] = e.String()
	}
	return lines, nil
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (set *Effects) UnmarshalYAML(node *yaml.Node) error {
	var lines []string
	err := textfile.DecodeNode("effects", node, &lines)
	for _, line := range lines {
		kind, object, _ := strings.Cut(line, " ")
		*set = append(*set, effect.Effect{Kind: effect.Kind(kind), Object: object})
	}
	return err
}

// Date is the last day, in UTC, on which something holds. The zero value never passes.
type Date string

// ParseDate reads a day such as 2030-01-31, or a number of days from now such as 30d.
func ParseDate(text string, now time.Time) (Date, error) {
	if number, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return today(now.AddDate(0, 0, int(days))), nil
		}
	}
	if !Date(text).valid() {
		return "", fmt.Errorf("%q is neither a day such as %s nor a number of days such as 30d", text, today(now))
	}
	return Date(text), nil
}

func today(now time.Time) Date { return Date(now.UTC().Format(time.DateOnly)) }

func (d Date) valid() bool {
	_, err := time.Parse(time.DateOnly, string(d))
	return d == "" || err == nil
}

// Passed reports whether the day is over.
func (d Date) Passed(now time.Time) bool { return d != "" && d < today(now) }

const header = "# The skills that this project has approved. `assay approve` writes this file, and `assay gate` enforces it.\n"

// Encode writes the lock in a stable order, with no folded lines.
func (l *Lock) Encode() ([]byte, error) {
	data, err := yaml.Dump(Lock{Version, l.Skills}, yaml.WithIndent(2), yaml.WithLineWidth(-1))
	return append([]byte(header), data...), err
}

// Parse reads the lock called name. An empty file approves nothing.
func Parse(name string, data []byte) (*Lock, error) {
	var l Lock
	text := textfile.Decode(data)
	if strings.TrimSpace(text) == "" {
		return &l, nil
	}
	if err := textfile.DecodeYAML(name, data, &l); err != nil || l.Version != Version {
		return nil, explain(name, []byte(text), l.Version, err)
	}
	for key, entry := range l.Skills {
		if err := entry.validate(); err != nil {
			return nil, fmt.Errorf("%s: the entry for %s %w", name, key, err)
		}
	}
	return &l, nil
}

func explain(name string, text []byte, version int, err error) error {
	if at := regexp.MustCompile(`(?m)^<<<<<<< `).FindIndex(text); at != nil {
		line := 1 + bytes.Count(text[:at[0]], []byte("\n"))
		return fmt.Errorf("%s:%d: a merge conflict is unresolved; keep either side, then run `assay gate` to see what needs approving again", name, line)
	}
	switch {
	case version > Version:
		return fmt.Errorf("%s was written by a newer Assay (format %d); upgrade to read it", name, version)
	case err != nil:
		return fmt.Errorf("%w\nthe lock is damaged; restore it from version control", err)
	}
	return fmt.Errorf("%s does not start with \"version: %d\"; restore it from version control", name, Version)
}

// validate holds an entry that was edited by hand to the rules of approve.
func (e *Entry) validate() error {
	if e == nil || e.Hash == "" {
		return errors.New("has no hash")
	}
	for _, a := range e.Accepted {
		if strings.TrimSpace(a.Reason) == "" {
			return fmt.Errorf("accepts %s without a reason", a.Rule)
		}
		if !a.Expires.valid() {
			return fmt.Errorf("has the expiry %q, which is not a day such as 2030-01-31", a.Expires)
		}
	}
	for requirement, p := range e.Evidence {
		switch {
		case p.Waived == "" && p.Key == "":
			return fmt.Errorf("has neither a key nor a waiver for its %s", requirement)
		case p.Waived != "" && !Waivable(requirement):
			return fmt.Errorf("waives its %s, but only a trial can be waived", requirement)
		case p.Waived != "" && p.Expires == "", !p.Expires.valid():
			return fmt.Errorf("needs an expiry such as 2030-01-31 on the waiver of its %s", requirement)
		}
	}
	return nil
}

// Waivable reports whether an operator may go without a kind of evidence that cannot be had.
func Waivable(requirement policy.Requirement) bool {
	return requirement == policy.RequireTrial || requirement == policy.RequireAgentTrial
}
