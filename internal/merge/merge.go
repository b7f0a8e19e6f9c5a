// Package merge joins the reports of a run that was split with --shard.
package merge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Run is every part of one run. Close it when done.
type Run struct {
	// Command made the parts, and Total counts their skills.
	Command string
	Total   int
	// Exit is the highest of the parts' exit codes.
	Exit  int
	parts []*part
}

// Open reads reports in JSON or JSON Lines, in any order. It refuses any set
// that is not exactly the parts of one run.
func Open(files []string) (*Run, error) {
	r := &Run{}
	for _, file := range files {
		p, err := openPart(file)
		if p != nil {
			r.parts = append(r.parts, p)
		}
		if err != nil {
			r.Close()
			return nil, err
		}
		r.Command, r.Total, r.Exit = p.shard.Command, p.shard.Total, max(r.Exit, p.shard.Exit)
	}
	slices.SortStableFunc(r.parts, func(a, b *part) int { return cmp.Compare(a.shard.Index, b.shard.Index) })
	if err := r.validate(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Run) validate() error {
	first := r.parts[0]
	count := first.shard.Count
	for i, p := range r.parts {
		s := p.shard
		switch {
		case s.Command != r.Command || s.Count != count || s.Total != r.Total || s.Run != first.shard.Run:
			return fmt.Errorf("%s and %s are parts of different runs; give every shard the same command, targets and N", first.name, p.name)
		case s.Index < 1 || s.Index > count:
			return fmt.Errorf("%s claims to be shard %d/%d", p.name, s.Index, count)
		case i > 0 && r.parts[i-1].shard.Index == s.Index:
			return fmt.Errorf("%s and %s are both shard %d/%d", r.parts[i-1].name, p.name, s.Index, count)
		}
		if dealt := (r.Total + count - s.Index) / count; len(p.skills) != dealt {
			return fmt.Errorf("%s has %d of its %d skills; run shard %d/%d again", p.name, len(p.skills), dealt, s.Index, count)
		}
	}
	const maxNamed = 10
	var missing []string
	for index := 1; index <= count && len(missing) < maxNamed; index++ {
		if _, found := slices.BinarySearchFunc(r.parts, index, func(p *part, index int) int { return cmp.Compare(p.shard.Index, index) }); !found {
			missing = append(missing, strconv.Itoa(index)+"/"+strconv.Itoa(count))
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("missing %d of %d shards: %s", count-len(r.parts), count, strings.Join(missing, ", "))
	}
	return nil
}

// Skill returns the entry that a single run would have had at position i.
func (r *Run) Skill(i int) (json.RawMessage, error) {
	return r.parts[i%len(r.parts)].skill(i / len(r.parts))
}

// Close releases the files.
func (r *Run) Close() {
	for _, p := range r.parts {
		_ = p.file.Close() // it was only read
	}
}
