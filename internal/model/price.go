package model

import (
	"strings"
	"time"

	"assay/internal/evidence"
)

// prices are list prices in US dollars for a million tokens.
var prices = []struct {
	model                                string
	input, output, cacheRead, cacheWrite float64
}{
	{"claude-haiku-4-5", 1, 5, 0.1, 1.25},
	{"claude-sonnet-4-5", 3, 15, 0.3, 3.75},
	{"claude-sonnet-4-6", 3, 15, 0.3, 3.75},
	{"claude-opus-4-5", 5, 25, 0.5, 6.25},
	{"claude-opus-4-6", 5, 25, 0.5, 6.25},
	{"gpt-4.1", 2, 8, 0.5, 2},
	{"gpt-4.1-mini", 0.4, 1.6, 0.1, 0.4},
	{"gpt-5", 1.25, 10, 0.125, 1.25},
	{"gpt-5-mini", 0.25, 2, 0.025, 0.25},
}

// Price fills in the cost of usage at the model's list price, or marks it unpriced.
func Price(model string, usage evidence.Usage) evidence.Usage {
	for _, p := range prices {
		if rest, ok := strings.CutPrefix(model, p.model); ok && (rest == "" || isSnapshot(rest)) {
			usage.Cost = (float64(usage.Input)*p.input + float64(usage.Output)*p.output +
				float64(usage.CacheRead)*p.cacheRead + float64(usage.CacheWrite)*p.cacheWrite) / 1e6
			return usage
		}
	}
	usage.Unpriced = usage.Tokens() > 0
	return usage
}

func isSnapshot(suffix string) bool {
	_, err := time.Parse("20060102", strings.ReplaceAll(suffix, "-", ""))
	return err == nil
}
