package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"assay/internal/evidence"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
}

// add puts a case in the last suite.
func (all *junitSuites) add(class, name string, status evidence.TestStatus, message string) {
	suite := all.Suites[len(all.Suites)-1]
	c, why := junitCase{Name: name, Class: class}, &junitMessage{message}
	for _, counts := range []*junitCounts{&all.junitCounts, &suite.junitCounts} {
		switch counts.Tests++; status {
		case evidence.TestFailed:
			c.Failure, counts.Failures = why, counts.Failures+1
		case evidence.TestError, evidence.TestInvalid:
			c.Error, counts.Errors = why, counts.Errors+1
		case evidence.TestSkipped:
			c.Skipped, counts.Skipped = why, counts.Skipped+1
		}
	}
	suite.Cases = append(suite.Cases, c)
}

// WriteTestJUnit writes a suite for each skill, agent and model, with a case for each prompt.
func WriteTestJUnit(w io.Writer, skills []evidence.SkillTest) error {
	var all junitSuites
	begin := func(name string) { all.Suites = append(all.Suites, &junitSuite{Name: name}) }
	for _, s := range skills {
		if s.Reason != "" {
			message := s.Reason
			for _, f := range s.Lint {
				message += "; " + f.Message
			}
			begin(s.Name)
			all.add(s.Name, "set-up", s.Status, message)
		}
		for _, replay := range s.Activation {
			begin(s.Name + " on " + targetName(replay.Agent, replay.AgentVersion, replay.Model))
			for _, probe := range replay.Probes {
				status, message := probeStatus(probe)
				all.add(s.Name+"."+string(probe.Zone), probe.Prompt, status, message)
			}
		}
		for _, eval := range s.Evals {
			begin(s.Name + " on " + targetName(eval.Agent, eval.AgentVersion, eval.Model))
			for _, c := range eval.Cases {
				all.add(s.Name, c.Name, c.Status, strings.Join(c.Problems, "; "))
			}
		}
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}

func probeStatus(probe evidence.ProbeSummary) (evidence.TestStatus, string) {
	switch probe.Result {
	case evidence.ProbePassed:
		return evidence.TestPassed, ""
	case evidence.ProbeError:
		return evidence.TestError, probe.Errors[0]
	case evidence.ProbeNotRun:
		return evidence.TestSkipped, "not run"
	}
	return evidence.TestFailed, fmt.Sprintf("%s: activated in %d of %s", probe.Result, probe.Activated, Count(probe.Runs, "run"))
}

// WriteTestSummary writes a Markdown table for a CI job's summary.
func WriteTestSummary(w io.Writer, skills []evidence.SkillTest) error {
	var out strings.Builder
	out.WriteString("\n### Skill activation\n\n| Skill | Status | Agent | Runs as expected |\n|---|---|---|---|\n")
	row := func(s evidence.SkillTest, agent, detail string) {
		fmt.Fprintf(&out, "| %s | %s | %s | %s |\n", MarkdownCode(s.Name), s.Status, MarkdownText(agent), MarkdownText(detail))
	}
	for _, s := range skills {
		if s.Reason != "" {
			row(s, "", promptLine(s.Reason))
		}
		for _, replay := range s.Activation {
			var zones []string
			for _, zone := range replay.Zones {
				zones = append(zones, fmt.Sprintf("%s %d/%d", zone.Zone, zone.Right, zone.Runs))
			}
			if replay.Drift != nil && len(replay.Drift.Broken) > 0 {
				zones = append(zones, Count(len(replay.Drift.Broken), "prompt")+" newly failing")
			}
			row(s, targetName(replay.Agent, replay.AgentVersion, replay.Model), strings.Join(zones, ", "))
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}
