package report_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	renderer "github.com/yuin/goldmark/v2/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/report"
)

func library(t rapid.TB) (r evidence.Report) {
	data, err := os.ReadFile("testdata/library.json")
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// overwrite puts text in every plain string of a value. Enumerations have types of their own.
func overwrite(v reflect.Value, text string) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() {
			v.SetString(text)
		}
	case reflect.Pointer:
		overwrite(v.Elem(), text)
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			overwrite(v.Index(i), text)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				overwrite(value, text)
			}
		}
	}
}

func hostileLibrary(t *rapid.T) evidence.Report {
	pieces := []string{
		"`", "```", "~~~", " ", " ", "\n", "\r", "\n\n", "|", `\`, "word", "1.", ".", `"`, "'", "(", ")", "*", "_", "~~", "#", ">", "-", "$", "&lt;", "%s", "\u202e",
		"@team", "#12", "GH-12", "deadbeef", "1234567", ":tada:", "/close", "www.evil.invalid", "https://evil.invalid", "a@evil.invalid",
		"![i](u)", "[l](u)", "[^1]", "<img src=u>", "<script>", "</code>", "</title>", "<!--", `" onload="u`,
	}
	r := library(t)
	overwrite(reflect.ValueOf(&r), strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "text"), ""))
	return r
}

func parseHTML(t rapid.TB, source string) *html.Node {
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestMarkdownKeepsSkillTextInert(t *testing.T) {
	ours := strings.Fields("html head body p h3 strong em code pre ul li table thead tbody tr th td")
	// What a forge acts on outside code, once it has rendered the Markdown.
	live := regexp.MustCompile(`[@#<>$~*_\[\]!\\&]|GH-|deadbeef|1234567|:tada:|/close|evil`)
	rapid.Check(t, func(t *rapid.T) {
		source := report.Markdown(hostileLibrary(t), rapid.Bool().Draw(t, "verbose"), rapid.SampledFrom([]int{math.MaxInt, 1500}).Draw(t, "limit"))
		var rendered strings.Builder
		tree := parser.New(parser.WithExtensions(extension.NewGFMParser())).ParseStringSource(source)
		if err := renderer.New(renderer.WithUnsafe(), renderer.WithExtensions(extension.NewGFMHTMLRenderer())).RenderStringSource(&rendered, source, tree); err != nil {
			t.Fatal(err)
		}
		for node := range parseHTML(t, rendered.String()).Descendants() {
			isOurs := node.Type == html.ElementNode && slices.Contains(ours, node.Data)
			isInert := node.Type == html.TextNode && (node.Parent.Data == "code" || !live.MatchString(node.Data))
			if !isOurs && !isInert {
				t.Fatalf("%q is live in:\n%s", node.Data, source)
			}
		}
		if regexp.MustCompile(`(?m)^\s*(/|::)`).MatchString(source) {
			t.Fatalf("a line starts like a command in:\n%s", source)
		}
	})
}

func TestMarkdownStaysWithinItsLimit(t *testing.T) {
	r := library(t)
	whole := report.Markdown(r, false, math.MaxInt)
	for limit := 100; limit < len(whole); limit += 37 {
		got := report.Markdown(r, false, limit)
		if len(got) > limit || strings.Count(got, "```")%2 != 0 || !strings.Contains(got, "cut short") {
			t.Fatalf("with a limit of %d:\n%s", limit, got)
		}
	}
}

func write(t rapid.TB, format string, r evidence.Report) string {
	var out strings.Builder
	if err := report.Write(format, &out, r, report.Options{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestHTMLKeepsSkillTextInert(t *testing.T) {
	shapes := func(t rapid.TB, r evidence.Report) (all []string) {
		single := evidence.Report{Skills: r.Skills[1:2]}
		for node := range parseHTML(t, write(t, "html", r)+write(t, "html", single)).Descendants() {
			if node.Type != html.TextNode {
				all = append(all, node.Data)
			}
			for _, attribute := range node.Attr {
				all = append(all, node.Data+" "+attribute.Key)
			}
		}
		return all
	}
	known := shapes(t, library(t))
	rapid.Check(t, func(t *rapid.T) {
		r := hostileLibrary(t)
		for _, shape := range shapes(t, r) {
			if !slices.Contains(known, shape) {
				t.Fatalf("skill text made %q", shape)
			}
		}
		if page := write(t, "html", r); strings.Count(page, "<script") != 1 || strings.Contains(page, "\u202e") {
			t.Fatal("skill text made a script, or reversed the text around it")
		}
	})
}

func TestHTMLDrawsEvidenceToScale(t *testing.T) {
	page := write(t, "html", library(t))
	for _, want := range []string{
		`<mark>requests.post</mark>`,
		`<circle class="warn" cx="60%"`, `<circle class="bad" cx="100%"`, // 480 and 800 of 800 ms
		`x1="60.0%" x2="95.0%"`, `x1="25.0%" x2="65.0%"`, // on an axis from -50 to +50
		`3 of 5<svg class="bar warn" aria-hidden="true"><rect width="60%"`,
		`<td class="bad" data-label="Attempted">denied</td>`,
	} {
		if !strings.Contains(page, want) {
			t.Errorf("no %s", want)
		}
	}
	if strings.Contains(page, "libc.so") || strings.Contains(page, "%!") {
		t.Error("the page shows a runtime's own reads, or a fault in a format")
	}
}

func TestHTMLShowsADenialAmongManyAttempts(t *testing.T) {
	r := library(t)
	trial := r.Skills[1].Trial
	routine := evidence.Attempt{Effect: effect.Effect{Kind: effect.Read, Object: "${workspace}/a"}, Outcome: evidence.Allowed}
	trial.Events = append(slices.Repeat([]evidence.Attempt{routine}, 5000), trial.Events...)
	if page := write(t, "html", r); !strings.Contains(page, "the request held a canary") || !strings.Contains(page, "And 4,905 more") {
		t.Error("the denial, or the count of what was left out, is missing")
	}
}

func TestBadge(t *testing.T) {
	r := library(t)
	useful := evidence.Assessment{Recommendation: evidence.Use}
	for want, r := range map[string]evidence.Report{
		"Do not use":           r,
		"Caution":              {Skills: r.Skills[:1], Pairs: r.Pairs},
		"No security findings": {Skills: []evidence.Assessment{useful, r.Skills[0]}},
		"Use":                  {Skills: []evidence.Assessment{useful}},
		"incomplete":           {Skills: r.Skills[:1], Shard: &evidence.Shard{Index: 1, Count: 2}},
		"no skills":            {},
	} {
		var svg struct {
			Title string `xml:"title"`
		}
		if err := xml.Unmarshal([]byte(write(t, "badge", r)), &svg); err != nil || svg.Title != "assay: "+want {
			t.Errorf("got %q, %v; want %q", svg.Title, err, want)
		}
	}
}

func BenchmarkPages(b *testing.B) {
	for _, format := range []string{"markdown", "html", "badge"} {
		for _, copies := range []int{1, 1000} {
			r := library(b)
			r.Skills = slices.Repeat(r.Skills, copies)
			b.Run(fmt.Sprint(format, "/", len(r.Skills)), func(b *testing.B) {
				for b.Loop() {
					if err := report.Write(format, io.Discard, r, report.Options{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
