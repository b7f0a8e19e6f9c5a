package evidence

import (
	"strings"

	"assay/internal/effect"
)

// Undecided spots a file that is chosen as the skill runs, which only a run can
// show to be granted or not.
func (p Permission) Undecided() bool {
	return p.Predicted && !p.Requested && p.Kind.IsFile() && strings.HasPrefix(p.Object, effect.Unknown)
}
