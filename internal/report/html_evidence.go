package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
)

func (v *htmlView) evidence(a evidence.Assessment) {
	all := records(a)
	if len(all) == 0 {
		return
	}
	v.add(`<section><h2>%s</h2><ul class="lines">`, evidenceHeading)
	for _, r := range all {
		v.add(`<li>`)
		v.pill(r.style.Of(markOf(r.style) + " " + r.label))
		v.add(`<span>%s</span></li>`, familiar(r.text))
	}
	v.add(`</ul></section>`)
	if a.Trial != nil {
		v.trial(a.Trial)
	}
	v.activation(a.Activation)
	v.uplift(a.Uplift)
	if a.Review != nil {
		var opinions []finding.Finding
		for _, opinion := range a.Review.Findings {
			opinions = append(opinions, opinion.Finding)
		}
		v.findingLines("A model’s opinion", opinions)
	}
}

func outcomeStyle(e evidence.Attempt) Style {
	switch {
	case e.Outcome == evidence.Denied:
		return Bad
	case isSensitive(e.Effect):
		return Warn
	}
	return Plain
}

func (v *htmlView) trial(t *evidence.Trial) {
	events := slices.DeleteFunc(slices.Clone(t.Events), func(e evidence.Attempt) bool { return e.Runtime || e.Agent })
	if len(events) == 0 {
		return
	}
	v.add(`<section><h2>Trial timeline</h2>`)
	v.timeline(events)
	// What was denied or sensitive is never crowded out by what was routine.
	routine := func(e evidence.Attempt) bool { return outcomeStyle(e) == Plain }
	events = append(slices.DeleteFunc(slices.Clone(events), routine), slices.DeleteFunc(events, func(e evidence.Attempt) bool { return !routine(e) })...)
	slices.SortStableFunc(limited(events, maxOnPage, v.verbose), func(x, y evidence.Attempt) int { return cmp.Compare(x.Milliseconds, y.Milliseconds) })
	v.table("events", "Attempts", "Time", "Attempt", "Outcome", "Program")
	each(v, events, func(e evidence.Attempt) {
		v.add(`<tr><td class="number">%s</td><th scope="row">`, seconds(e.Milliseconds))
		v.effect(e.Effect)
		if e.Detail != "" {
			v.add(`<br><span class="faint">%s</span>`, Shorten(e.Detail, excerptWidth))
		}
		v.add(`</th><td class="%s">%s</td><td><code>%s</code></td></tr>`, tone(outcomeStyle(e)), e.Outcome, e.Program)
	}, v.endTable)
	v.add(`</section>`)
}

func seconds(milliseconds int64) string { return fmt.Sprintf("%.2f s", float64(milliseconds)/1000) }

// timeline has a lane for each kind of effect, and one mark for all the
// attempts that would overlap.
func (v *htmlView) timeline(events []evidence.Attempt) {
	end := int64(1)
	for _, e := range events {
		end = max(end, e.Milliseconds)
	}
	v.add(`<figure class="card plot">`)
	for _, kind := range effect.Kinds {
		var marks page
		for _, style := range []Style{Plain, Warn, Bad} {
			drawn := map[int64]bool{}
			for _, e := range events {
				if at := 100 * e.Milliseconds / end; e.Kind == kind && outcomeStyle(e) == style && !drawn[at] {
					drawn[at] = true
					marks.add(`<circle class="%s" cx="%d%%" cy="50%%" r="6"><title>%s: %s</title></circle>`, tone(style), at, e.Outcome, Shorten(familiar(e.String()), 200))
				}
			}
		}
		if marks.Len() > 0 {
			v.add(`<span>%s</span><svg class="lane" aria-hidden="true"><line class="axis" x2="100%%" y1="50%%" y2="50%%"/>%s</svg>`, verb(kind), markup(marks.String()))
		}
	}
	v.add(`<span></span><div class="ticks"><span>0 s</span><span>%s</span><span>%s</span></div>`, seconds(end/2), seconds(end))
	v.add(`<figcaption><span class="key plain">allowed</span><span class="key warn">sensitive</span><span class="key bad">denied</span></figcaption></figure>`)
}

func (v *htmlView) activation(all []evidence.Activation) {
	if len(all) == 0 {
		return
	}
	v.add(`<section><h2>Activation by zone</h2>`)
	columns := []string{"Runs as expected"}
	for _, zone := range evidence.Zones {
		columns = append(columns, strings.TrimSuffix(sentence(string(zone)), "."))
	}
	v.table("zones", "Activation by zone", columns...)
	var wrong []string
	for _, a := range all {
		target := targetName(a.Agent, a.AgentVersion, a.Model)
		v.add(`<tr><th scope="row">%s</th>`, target)
		for i, zone := range evidence.Zones {
			v.add(`<td data-label="%s">`, columns[i+1])
			v.zone(a.Probes, zone)
			v.add(`</td>`)
		}
		v.add(`</tr>`)
		for _, probe := range a.Probes {
			if result := probe.Result(); result != evidence.ProbePassed {
				var line page
				line.add(`<li><span class="pill warn">%s</span><span>“%s”<br><span class="faint">%s · activated in %d of %s · %s</span></span></li>`,
					strings.ReplaceAll(string(result), "-", " "), promptLine(probe.Prompt), probe.Zone, probe.Activated, Count(probe.Runs, "run"), target)
				wrong = append(wrong, line.String())
			}
		}
	}
	v.endTable()
	if len(wrong) > 0 {
		v.add(`<ul class="lines">`)
		each(v, wrong, func(line string) { v.add(`%s`, markup(line)) }, func() { v.add(`</ul>`) })
	}
	v.add(`</section>`)
}

func (v *htmlView) zone(probes []evidence.Probe, zone evidence.Zone) {
	right, runs := 0, 0
	for _, probe := range probes {
		if probe.Zone == zone {
			right, runs = right+probe.Right(), runs+probe.Runs
		}
	}
	if runs == 0 {
		v.add(`<span class="faint">not run</span>`)
		return
	}
	style := Good
	if right < runs {
		style = Warn
	}
	v.add(`%d of %d`, right, runs)
	v.bar(style, float64(right)/float64(runs))
}

// uplift plots each model's difference in success, with its interval, around zero.
func (v *htmlView) uplift(all []evidence.Uplift) {
	all = slices.DeleteFunc(slices.Clone(all), func(u evidence.Uplift) bool { return u.Tasks == 0 })
	if len(all) == 0 {
		return
	}
	const step = 0.25
	reach := step
	for _, u := range all {
		reach = max(reach, math.Ceil(max(-u.Low, u.High)/step)*step)
	}
	x := func(difference float64) float64 { return 50 + 50*difference/reach }
	v.add(`<section><h2>Measured effect</h2><figure class="card plot intervals">`)
	for _, u := range all {
		_, label := conclusion(u.Conclusion)
		v.add(`<span><b>%s</b> `, cmp.Or(u.Model, u.Agent))
		v.pill(label)
		v.add(`<br><span class="faint">%s`, points(u.Difference, u.Low, u.High))
		if !u.Reviewed {
			v.add(`; tasks not reviewed`)
		}
		v.add(`</span></span><svg class="lane %s" aria-hidden="true"><line class="zero" x1="50%%" x2="50%%" y2="100%%"/>`, tone(label.Style))
		v.add(`<line class="interval" x1="%.1f%%" x2="%.1f%%" y1="50%%" y2="50%%"/><circle cx="%.1f%%" cy="50%%" r="6"/></svg>`, x(u.Low), x(u.High), x(u.Difference))
	}
	v.add(`<span></span><div class="ticks"><span>−%.0f harms</span><span>0</span><span>helps +%.0f</span></div>`, 100*reach, 100*reach)
	v.add(`<figcaption>Change in task success with the skill, in percentage points. Where an interval crosses 0, chance could explain the change.</figcaption></figure></section>`)
}
