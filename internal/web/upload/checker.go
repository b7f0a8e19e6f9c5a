package upload

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"assay/internal/check"
	"assay/internal/evidence"
	"assay/internal/report"
	"assay/internal/source"
)

// Checker assesses what was uploaded or fetched.
type Checker struct {
	Options check.Options
	// Version is Assay's own.
	Version string
}

// Check assesses skills one at a time, so that a request takes one core and
// can stop between them.
func (c Checker) Check(ctx context.Context, refs []source.Ref) (evidence.Report, error) {
	skills := make([]evidence.Assessment, len(refs))
	for i, ref := range refs {
		if ctx.Err() != nil {
			return evidence.Report{}, context.Cause(ctx)
		}
		skills[i] = check.Bundle(ref.Load(), c.Options)
	}
	return evidence.Report{Schema: evidence.Schema, Skills: skills, Pairs: check.Pairs(skills)}, nil
}

// fragment is the format that the page shows: the HTML report's content alone.
const fragment = "fragment"

// MediaType returns the Content-Type of a format, or an error that lists them.
func MediaType(format string) (string, error) {
	types := map[string]string{
		"json": "application/json", "sarif": "application/sarif+json", "badge": "image/svg+xml",
		"markdown": "text/markdown; charset=utf-8", "text": "text/plain; charset=utf-8",
		"html": "text/html; charset=utf-8", fragment: "text/html; charset=utf-8",
	}
	if types[format] == "" {
		return "", fmt.Errorf("unknown format %q; choose one of %s", format, strings.Join(slices.Sorted(maps.Keys(types)), ", "))
	}
	return types[format], nil
}

var rules = sync.OnceValue(check.Rules)

// Answer checks a body, and returns the report in a format that MediaType knows.
func (c Checker) Answer(ctx context.Context, contentType string, body []byte, limit int64, format string) ([]byte, error) {
	refs, err := Read(contentType, body, limit)
	if err != nil {
		return nil, err
	}
	r, err := c.Check(ctx, refs)
	if err != nil {
		return nil, err
	}
	options := report.Options{Version: c.Version, Rules: rules()}
	if format == fragment {
		return []byte(report.HTMLBody(r, options)), nil
	}
	var out bytes.Buffer
	err = report.Write(format, &out, r, options)
	return out.Bytes(), err
}
