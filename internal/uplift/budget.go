package uplift

import (
	"fmt"

	"assay/internal/evidence"
)

// Budget caps what one invocation spends. Zero means no cap.
type Budget struct {
	Dollars float64
	Tokens  int64
	Runs    int
}

// ledger is what the runs of this invocation have spent.
type ledger struct {
	spent          evidence.Usage
	started, ended int
	// The most that one run has cost.
	mostDollars float64
	mostTokens  int64
	// unreported counts the runs that were cut off before they told their usage.
	unreported int
	// unpriced says that the model used tokens whose price is not known.
	unpriced bool
}

func (l *ledger) add(outcome Outcome) {
	usage := outcome.Usage
	l.ended++
	l.mostDollars, l.mostTokens = max(l.mostDollars, usage.Cost), max(l.mostTokens, usage.Tokens())
	l.unpriced = l.unpriced || usage.Unpriced && usage.Cost == 0 && usage.Tokens() > 0
	if outcome.CutOff {
		l.unreported++
	}
	l.spent.Add(usage)
}

// exceeds names the cap that one more run could pass, were it and each run whose
// cost is not known to cost as much as the dearest so far.
func (l *ledger) exceeds(b Budget) string {
	open := l.started - l.ended + l.unreported + 1
	noEstimate := open > 1 && l.mostTokens == 0
	switch {
	case b.Runs > 0 && l.started >= b.Runs:
		return fmt.Sprintf("it has made as many runs as it may (%d)", b.Runs)
	case b.Dollars > 0 && l.unpriced:
		return "the model's price is not known, so a budget in dollars cannot be kept; use --max-tokens"
	case b.Dollars > 0 && (noEstimate || l.spent.Cost+float64(open)*l.mostDollars > b.Dollars):
		return fmt.Sprintf("another run could pass the budget of $%g", b.Dollars)
	case b.Tokens > 0 && (noEstimate || l.spent.Tokens()+int64(open)*l.mostTokens > b.Tokens):
		return fmt.Sprintf("another run could pass the budget of %d tokens", b.Tokens)
	}
	return ""
}
