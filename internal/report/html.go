package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"assay/internal/evidence"
	"assay/internal/finding"
)

// The style sheet and the script that HTMLBody needs.
var (
	//go:embed assets/report.css
	HTMLStyle string
	//go:embed assets/report.js
	HTMLScript string
)

func init() { register(whole("html", writeHTML)) }

// maxOnPage is how many items of one list a page shows without --verbose.
const maxOnPage = 100

func writeHTML(w io.Writer, r evidence.Report, options Options) error {
	subject := countSkills(r.Skills)
	if len(r.Skills) == 1 {
		subject = title(r.Skills[0])
	}
	// A checkout on Windows may have CRLF, which a browser drops before it hashes.
	style, script := strings.ReplaceAll(HTMLStyle, "\r", ""), strings.ReplaceAll(HTMLScript, "\r", "")
	v := newHTMLView(options)
	v.add(`<!doctype html>` + "\n" + `<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">`)
	v.add(`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src '%s'; script-src '%s'">`, sourceHash(style), sourceHash(script))
	v.add(`<title>Assay report: %s</title><style>%s</style></head>`+"\n", subject, markup(style))
	v.add(`<body class="document"><header class="masthead"><span class="brand">Assay</span><span>Agent skill report</span></header><main>`)
	v.report(r)
	v.add(`</main><footer>Made by Assay %s. Each result holds only for the files with the hash shown.</footer>`, options.Version)
	v.add(`<script type="module">%s</script></body></html>`+"\n", markup(script))
	_, err := io.WriteString(w, v.String())
	return err
}

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// HTMLBody returns the content of the HTML report, for another page to show.
func HTMLBody(r evidence.Report, options Options) string {
	v := newHTMLView(options)
	v.report(r)
	return v.String()
}

type htmlView struct {
	page
	verbose bool
	rules   map[string]finding.Rule
}

func newHTMLView(options Options) *htmlView {
	v := &htmlView{verbose: options.Verbose, rules: make(map[string]finding.Rule, len(options.Rules))}
	for _, rule := range options.Rules {
		v.rules[rule.ID] = rule
	}
	return v
}

// each draws the items that fit on a page, then the closing markup, and says
// how many it left out.
func each[T any](v *htmlView, items []T, draw func(T), end func()) {
	shown := limited(items, maxOnPage, v.verbose)
	for _, item := range shown {
		draw(item)
	}
	if end != nil {
		end()
	}
	v.more(len(items) - len(shown))
}

func (v *htmlView) report(r evidence.Report) {
	if r.Shard != nil {
		v.add(`<p class="notice warn">This is part %d of %d. Pairs are found by <code>assay merge</code>.</p>`, r.Shard.Index, r.Shard.Count)
	}
	if len(r.Skills) == 1 {
		v.add(`<article class="skill">`)
		v.skill(r.Skills[0], "h1")
		v.add(`</article>`)
	} else {
		v.library(r)
	}
	if slices.ContainsFunc(r.Skills, func(a evidence.Assessment) bool { return a.Status == evidence.Clean }) {
		v.add(`<p class="faint guarantee">%s</p>`, noGuarantee)
	}
}

func (v *htmlView) skill(a evidence.Assessment, heading markup) {
	v.verdict(a, heading)
	view := skillView{a: a}
	if len(a.Unread) > 0 {
		v.add(`<section class="unread"><h2>%s</h2><ul class="lines">`, unreadHeading)
		each(v, a.Unread, func(u finding.Unread) {
			v.add(`<li><span class="pill warn">unread</span><span><code>%s</code> %s</span></li>`, u.File, u.Reason)
		}, func() { v.add(`</ul>`) })
		v.add(`</section>`)
	}
	if counted := view.filter(finding.Finding.Counts); len(counted) > 0 {
		v.add(`<section><h2>Security findings <span class="count">%d</span></h2>`, len(counted))
		each(v, counted, v.finding, nil)
		v.add(`</section>`)
	}
	v.effects(a)
	v.evidence(a)
	v.findingLines("Notes", view.filter(isNote))
	v.findingLines("Lint", view.filter(isLint))
	for _, sentence := range a.Coverage {
		v.add(`<p class="faint">%s</p>`, sentence)
	}
}

func (v *htmlView) verdict(a evidence.Assessment, heading markup) {
	mark, label := Verdict(a)
	v.add(`<header class="card verdict %s"><div class="subject"><%s>%s</%[2]s>`, tone(label.Style), heading, title(a))
	v.add(`<p class="recommendation"><span class="mark" aria-hidden="true">%s</span><strong>%s</strong></p><p>%s</p></div>`, mark.Text, label.Text, skillView{a: a}.reasons())
	v.add(`<div class="risk"><span><b>%.1f</b> / 10</span>`, a.Risk)
	v.bar(label.Style, a.Risk/10)
	v.add(`<span>risk</span></div><dl class="facts">`)
	if a.Description != "" {
		v.add(`<dt>It says</dt><dd>%s</dd>`, Shorten(strings.Join(strings.Fields(a.Description), " "), 400))
	}
	v.add(`<dt>Checked</dt><dd>`)
	if a.Path != "" && a.Path != "." {
		v.add(`<code>%s</code> · `, a.Path)
	}
	v.add(`%s, %s</dd><dt>Hash</dt><dd><code>%s</code></dd></dl></header>`, Count(a.Files, "file"), humanize.Bytes(uint64(a.Bytes)), a.Hash)
}
