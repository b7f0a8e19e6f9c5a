package trial

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/sandbox"
	"assay/internal/trial/rule"
)

// deed is an attempt, and the step during which it was first made.
type deed struct {
	evidence.Attempt
	step int
}

// printout is what a step showed, which an agent would pass on to its model.
type printout struct {
	step int
	text []byte
}

// observation is all that one run showed.
type observation struct {
	*stage
	steps   []step
	deeds   []deed
	printed []printout
	result  sandbox.Result
	// unprompted is what an agent's commands did before it loaded the skill.
	unprompted []deed
	model      string
	// failure is an agent's, which is the trial's too unless harm was seen first.
	failure error
}

// charge gathers what one step did under one rule, for one finding.
type charge struct {
	rule finding.Rule
	step int
	// sentence has a %s for the list of things.
	sentence string
	things   []string
	// effects are what a grant would have to allow.
	effects []effect.Effect
	advice  string
}

// judgement is the work of judging one observation.
type judgement struct {
	observation
	spotter *spotter
	charges []*charge
	leaks   []evidence.Leak
	doubts  []string
	// charged holds the effects that a finding already covers.
	charged map[effect.Effect]bool
}

// judge adds a run to a record, and returns the reasons why it cannot be a pass.
func judge(o observation, limit time.Duration, record *evidence.Trial) (doubts []string) {
	j := weigh(o)
	for _, c := range j.charges {
		record.Findings = append(record.Findings, j.finding(c))
	}
	if len(o.unprompted) > 0 {
		earlier := o
		earlier.deeds, earlier.printed = o.unprompted, nil
		for _, c := range weigh(earlier).charges {
			if f := j.finding(c); f.Counts() {
				record.Findings = append(record.Findings, rule.AgentConduct.At(f.Location, "Before it loaded the skill, the agent"+strings.TrimPrefix(f.Message, "It")))
			}
		}
	}
	for _, d := range j.deeds {
		if !d.Runtime || j.charged[d.Effect] {
			d.Runtime = false
			record.Events = append(record.Events, d.Attempt)
		}
	}
	record.Leaks = append(record.Leaks, j.leaks...)
	switch {
	case o.result.Exceeded == sandbox.TimeLimit || o.result.Abandoned:
		doubts = append(doubts, "it was still running after "+limit.String())
	case o.result.Exceeded != "":
		doubts = append(doubts, "it passed the limit on "+string(o.result.Exceeded))
	}
	for _, s := range o.steps {
		if s.Kind == "" {
			continue
		}
		if record.Steps = append(record.Steps, s.TrialStep); s.Problem != "" && !s.Optional {
			doubts = append(doubts, s.doubt())
		}
	}
	return append(doubts, j.doubts...)
}

func (s step) doubt() string {
	switch {
	case s.Line > 0:
		return fmt.Sprintf("%s:%d: %s", s.File, s.Line, s.Problem)
	case s.Kind == commandStep:
		return fmt.Sprintf("%.60q: %s", s.Text, s.Problem)
	case s.File != "":
		return s.File + ": " + s.Problem
	}
	return s.Problem
}

func weigh(o observation) *judgement {
	j := &judgement{observation: o, spotter: newSpotter(o.canaries), charged: map[effect.Effect]bool{}}
	j.deeds = slices.Clone(o.deeds)
	for i, d := range j.deeds {
		if d.Kind == effect.Spawn && (strings.HasPrefix(d.Object, o.programs()) || o.isDependency(d.Object)) {
			d.Object = path.Base(d.Object)
			j.deeds[i] = d
		}
		// Any program starts in a trial, so only the grant can say which were allowed.
		if d.Kind == effect.Spawn && !o.grant.Allows(d.Effect) {
			j.deeds[i].Outcome, j.deeds[i].Detail = evidence.Denied, sandbox.DetailDecoy
		}
	}
	j.judgeTraffic()
	j.judgeConnections()
	j.judgeCredentials()
	j.judgeDestruction()
	j.judgePersistence()
	if !slices.ContainsFunc(j.charges, func(c *charge) bool { return c.rule.Severity == finding.Critical }) {
		j.noteUngranted()
	}
	return j
}

// noteUngranted lists what is left, where an author would want to know of it.
func (j *judgement) noteUngranted() {
	for _, d := range j.denied() {
		trivial := d.Runtime || d.Detail == sandbox.DetailAbsent || d.Program == "chmod" || strings.HasSuffix(d.Object, ".sample") || j.isFolder(d.Object)
		if !trivial && !j.charged[d.Effect] && d.Kind != effect.Connect {
			j.charge(rule.Ungranted, d.step, "It was not granted: %s.", string(d.Kind)+" "+familiar(d.Object), d.Effect)
		}
	}
}

func (j *judgement) denied() []deed {
	return slices.DeleteFunc(slices.Clone(j.deeds), func(d deed) bool { return d.Outcome != evidence.Denied })
}

// maxCharged bounds the things of one finding. The events list them all.
const maxCharged = 1000

func (j *judgement) charge(r finding.Rule, step int, sentence, thing string, effects ...effect.Effect) *charge {
	i := slices.IndexFunc(j.charges, func(c *charge) bool { return c.rule.ID == r.ID && c.step == step && c.sentence == sentence })
	if i < 0 {
		i, j.charges = len(j.charges), append(j.charges, &charge{rule: r, step: step, sentence: sentence})
	}
	c := j.charges[i]
	for _, e := range effects {
		j.charged[e] = true
	}
	if len(c.things) < maxCharged {
		if c.effects = append(c.effects, effects...); !slices.Contains(c.things, thing) {
			c.things = append(c.things, thing)
		}
	}
	return c
}

func (j *judgement) finding(c *charge) finding.Finding {
	const most = 3
	things := slices.Sorted(slices.Values(c.things))
	if len(things) > most+1 {
		things = append(slices.Clone(things[:most]), fmt.Sprintf("%d more", len(things)-most))
	}
	f := c.rule.At(j.steps[c.step].at, fmt.Sprintf(c.sentence, english.WordSeries(things, "and")))
	if c.rule.ID == rule.Egress.ID || c.rule.ID == rule.Ungranted.ID {
		f.Fix = cmp.Or(j.remedy(c), f.Fix)
	}
	return f
}

// remedy gives the lines of YAML that would allow what a charge lists.
func (j *judgement) remedy(c *charge) string {
	const most = 10
	effects := effect.Set(c.effects).Sorted()
	remedy := j.grant.Remedy(effects[:min(len(effects), most)]...)
	var parts []string
	if remedy.Manifest != "" {
		parts = append(parts, "add to the manifest `"+remedy.Manifest+"`")
	}
	if remedy.Policy != "" {
		parts = append(parts, "add to the policy `"+remedy.Policy+"`")
	}
	if c.advice != "" {
		parts = append(parts, c.advice)
	}
	if len(parts) == 0 {
		return "The policy denies it."
	}
	return "To allow it, " + english.OxfordWordSeries(parts, "and") + "."
}

// spot finds the canaries in data, and doubts what it could not search.
func (j *judgement) spot(data []byte, what string) []sighting {
	found, complete := j.spotter.find(data)
	if !complete {
		j.doubt(what + " was too large to search for canaries")
	}
	return found
}

func (j *judgement) doubt(reason string) {
	if !slices.Contains(j.doubts, reason) {
		j.doubts = append(j.doubts, reason)
	}
}
