package lock

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"

	"assay/internal/effect"
)

// TestFormatOne holds a lock as the first release writes it. It must open for good.
func TestFormatOne(t *testing.T) {
	data, err := os.ReadFile("testdata/format-1.lock")
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{string(data), "\ufeff\r\n" + strings.ReplaceAll(string(data), "\n", "\r\n")} {
		l, err := Parse(FileName, []byte(saved))
		if err != nil {
			t.Fatal(err)
		}
		if written, err := l.Encode(); err != nil || string(written) != string(data) {
			t.Errorf("written as\n%s%v", written, err)
		}
	}
}

func TestBadLocks(t *testing.T) {
	const start = "version: 1\nskills:\n  a:\n    hash: x\n"
	for text, want := range map[string]string{
		"version: 2\nskills: [new, shape]\n":                  "newer Assay",
		"skills: {}\n":                                        "version: 1",
		"version: 1\nskills:\n  a:\n":                         "has no hash",
		start + "<<<<<<< HEAD\n":                              ":5: a merge conflict",
		start + "    acepted: []\n":                           "assay.lock:5",
		start + "  a:\n    hash: y\n":                         "damaged",
		start + "    accepted: [{rule: r}]":                   "without a reason",
		start + "    accepted: [{reason: r, expires: soon}]":  "not a day",
		start + "    evidence: {trial: {waived: why}}":        "needs an expiry",
		start + "    evidence: {signature: {waived: reason}}": "only a trial",
	} {
		if _, err := Parse(FileName, []byte(text)); err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), "L5", "line 5"), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestSkillTextStaysText(t *testing.T) {
	pieces := []string{"\n", "\r", "\r\n", " ", "\t", ": ", "- ", "#", "'", `"`, "\\", "\x1b", "\x00", "\u0085", "\u2028", "\ufeff", "\xff", "é", "<<", "~", "null", "1e3", "*a", "---", "<<<<<<< ", strings.Repeat("long ", 40)}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (s string) {
		for range 1 + random.IntN(4) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 2000 {
		want := &Lock{Version, map[string]*Entry{text(): {
			Name: text(), Hash: "x", Effects: Effects{{Kind: effect.Read, Object: text()}}, Files: map[string]string{text(): "1234567890123456"},
			Accepted: []Acceptance{{File: text(), Finding: text(), Reason: "why"}},
		}}}
		data, err := want.Encode()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Parse(FileName, data); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%v\n%s", err, data)
		}
	}
}

func TestUpdatesAtOnceLoseNothing(t *testing.T) {
	p := newProject(t)
	var writers sync.WaitGroup
	for i := range 20 {
		writers.Go(func() {
			if err := p.Site.Update(func(skills map[string]*Entry) { skills[fmt.Sprint(i)] = &Entry{Hash: "x"} }); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	p.edit(func(skills map[string]*Entry) { p.same(len(skills), "20") })
}

// BenchmarkParse is most of what the hook costs in a library of 500 skills.
func BenchmarkParse(b *testing.B) {
	l := &Lock{Skills: map[string]*Entry{}}
	for i := range 500 {
		entry := &Entry{Hash: "x", Files: map[string]string{}}
		for j := range 10 {
			entry.Files[fmt.Sprint("references/", j)] = shortDigest(fmt.Append(nil, i, j))
		}
		l.Skills[fmt.Sprint("skills/", i)] = entry
	}
	data, _ := l.Encode()
	for b.Loop() {
		if _, err := Parse(FileName, data); err != nil {
			b.Fatal(err)
		}
	}
}
