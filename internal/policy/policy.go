// Package policy reads what a skill requests and what its operator permits,
// and intersects the two into a grant.
package policy

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"assay/internal/effect"
)

// Requirement is evidence that approval needs.
type Requirement string

// The requirements. Every policy has RequireTrial.
const (
	RequireTrial      Requirement = "trial"
	RequireAgentTrial Requirement = "agent-trial"
	RequireActivation Requirement = "activation"
	RequireSignature  Requirement = "signature"
)

// Requirements lists every requirement in the order that reports show them.
var Requirements = []Requirement{RequireTrial, RequireAgentTrial, RequireActivation, RequireSignature}

// Policy is the operator's policy, narrowed by a workspace's. The zero value is the default policy.
type Policy struct {
	// File is the operator's policy file, or empty if there is none.
	File string
	// Signers are the identities that `verify` trusts. Only the operator names them.
	Signers []Signer
	// ReviewCounts lets a model's review make a recommendation more cautious.
	ReviewCounts bool

	operator  layer
	workspace *layer
	require   []Requirement
	// protected are the files and folders that configure Assay, which no grant lets a skill write.
	protected []string
}

// layer is the part of one policy file that bears on a grant.
type layer struct {
	file string
	// hasPermit tells an empty permit, which allows nothing, from a missing one.
	hasPermit    bool
	permit, deny []Entry
	secretHosts  map[string]effect.Set
}

// defaults is what is permitted with no policy, and requested with no manifest, sensitive places aside.
func defaults() effect.Set {
	return effect.Set{
		{Kind: effect.Read, Object: effect.Workspace + "/**"},
		{Kind: effect.Write, Object: effect.Workspace + "/**"},
		{Kind: effect.Spawn, Object: effect.Unknown},
	}
}

// Default returns the policy of an operator who has written none.
func Default() *Policy { return &Policy{} }

// Parse reads an operator's policy. The files that it names are relative to name's folder.
func Parse(name string, data []byte) (*Policy, error) {
	p := &Policy{File: name, operator: layer{file: name}}
	r := reader{file: name}
	keys := []string{"permit", "deny", "secret-hosts", "require", "signers", "review-counts"}
	r.mapping(r.document(data), "the policy", keys, func(key, value *yaml.Node) {
		switch key.Value {
		case "permit":
			p.operator.hasPermit, p.operator.permit = true, r.entries(value, key.Value)
		case "deny":
			p.operator.deny = r.entries(value, key.Value)
		case "secret-hosts":
			p.operator.secretHosts = r.secretHosts(value)
		case "require":
			p.require = r.requirements(value)
		case "signers":
			p.Signers = r.signers(value, filepath.Dir(name))
		case "review-counts":
			if value.Decode(&p.ReviewCounts) != nil {
				r.fail(value, "review-counts must be true or false")
			}
		}
	})
	if r.err != nil {
		return nil, r.err
	}
	return p, nil
}

func (r *reader) secretHosts(n *yaml.Node) map[string]effect.Set {
	hosts := map[string]effect.Set{}
	r.mapping(n, "secret-hosts", nil, func(name, list *yaml.Node) {
		if name.Value == "" || !only(name.Value, "_") {
			r.fail(name, "%.80q in secret-hosts must be a variable's name, such as EXAMPLE_API_TOKEN", name.Value)
		}
		hosts[name.Value] = effectsOf(r.objects(list, "secret-hosts."+name.Value, effect.Connect)).Sorted()
	})
	return hosts
}

func (r *reader) requirements(n *yaml.Node) []Requirement {
	var known []string
	for _, requirement := range Requirements {
		known = append(known, string(requirement))
	}
	var required []Requirement
	r.list(n, "require", func(item *yaml.Node) {
		if !slices.Contains(known, item.Value) {
			r.fail(item, "unknown requirement %.80q; %s", item.Value, suggest(item.Value, known))
		}
		required = append(required, Requirement(item.Value))
	})
	return required
}

func (r *reader) signers(n *yaml.Node, dir string) []Signer {
	if n.Kind != yaml.SequenceNode && !isNull(n) {
		r.fail(n, "signers must be a list")
		return nil
	}
	var known []string
	for field := range reflect.TypeFor[Signer]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		known = append(known, name)
	}
	signers := make([]Signer, len(n.Content))
	for i, item := range n.Content {
		r.mapping(item, "a signer", known, func(_, _ *yaml.Node) {})
		if r.err != nil {
			return nil
		}
		err := item.Decode(&signers[i])
		if err == nil {
			err = errors.Unwrap(ResolveSigners(signers[i:i+1], dir))
		}
		if err != nil {
			r.fail(item, "this signer is not usable: %v", err)
		}
	}
	return signers
}

// Narrow returns p under a workspace's policy, which can take permissions
// away and add requirements, but can neither permit more nor trust a signer.
func (p *Policy) Narrow(workspace *Policy) *Policy {
	narrowed := *p
	narrowed.require = slices.Concat(p.require, workspace.require)
	narrowed.ReviewCounts = p.ReviewCounts || workspace.ReviewCounts
	// A copy of the operator's own file narrows nothing, and must not change the digest.
	if text := workspace.operator.canonical(); text != p.operator.canonical() && text != (&layer{}).canonical() {
		narrowed.workspace = &workspace.operator
	}
	return &narrowed
}

// Requires reports whether approval needs a kind of evidence.
func (p *Policy) Requires(requirement Requirement) bool {
	return requirement == RequireTrial || slices.Contains(p.require, requirement)
}

// Digest identifies what the policy permits, denies and ties secrets to. It
// does not depend on order, comments or where the files are kept.
func (p *Policy) Digest() string {
	text := "assay policy 1\n" + p.operator.canonical()
	if p.workspace != nil {
		text += p.workspace.canonical()
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text)))
}

func (l *layer) canonical() string {
	hosts := []byte("{}")
	if len(l.secretHosts) > 0 {
		// Text in maps and lists always encodes, and keys come out sorted.
		hosts, _ = json.Marshal(l.secretHosts)
	}
	return fmt.Sprintf("%t\n%s\n%s\n%s\n", l.hasPermit, Inline("permit", effectsOf(l.permit)), Inline("deny", effectsOf(l.deny)), hosts)
}

// SendsSecret reports whether a secret's real value may go to host:port.
func (p *Policy) SendsSecret(name, endpoint string) bool {
	attempt := effect.Effect{Kind: effect.Connect, Object: endpoint}
	if p.workspace != nil {
		if hosts, narrowed := p.workspace.secretHosts[name]; narrowed && !hosts.Matches(attempt) {
			return false
		}
	}
	return p.operator.secretHosts[name].Matches(attempt)
}
