// Package conflict finds the skills of a library that an agent could confuse.
package conflict

import (
	"cmp"
	"maps"
	"slices"
)

// Skill is what an agent chooses a skill by.
type Skill struct{ Name, Path, Description string }

// Duplicate is a name that several skills have.
type Duplicate struct {
	Name  string   `json:"name"`
	Paths []string `json:"paths"`
}

// Overlap is two skills whose descriptions are alike.
type Overlap struct {
	Skills [2]string `json:"skills"`
	Paths  [2]string `json:"paths"`
	// Score is the share of all their words that both use.
	Score  float64  `json:"score"`
	Shared []string `json:"shared"`
}

// Result is all that was found among some skills.
type Result struct {
	Skills     int         `json:"skill_count"`
	Duplicates []Duplicate `json:"duplicates"`
	// Overlaps has the highest scores, and OverlapCount counts the rest too.
	Overlaps     []Overlap `json:"overlaps"`
	OverlapCount int       `json:"overlap_count"`
}

// Find compares skills. It lists at most limit overlaps, each with at least
// one shared word and a score of at least threshold.
func Find(skills []Skill, threshold float64, limit int) Result {
	sets := make([][]string, len(skills))
	for i, s := range skills {
		sets[i] = words(s.Description)
	}
	best, count := bestMatches(sets, threshold, limit)
	result := Result{Skills: len(skills), Duplicates: duplicates(skills), Overlaps: []Overlap{}, OverlapCount: count}
	for _, m := range best {
		a, b := skills[m.first], skills[m.second]
		shared := slices.DeleteFunc(slices.Clone(sets[m.first]), func(word string) bool {
			_, found := slices.BinarySearch(sets[m.second], word)
			return !found
		})
		result.Overlaps = append(result.Overlaps, Overlap{[2]string{a.Name, b.Name}, [2]string{a.Path, b.Path}, m.score, shared})
	}
	return result
}

func duplicates(skills []Skill) []Duplicate {
	paths := map[string][]string{}
	for _, s := range skills {
		paths[s.Name] = append(paths[s.Name], s.Path)
	}
	found := []Duplicate{}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		if len(paths[name]) > 1 {
			found = append(found, Duplicate{name, paths[name]})
		}
	}
	return found
}

type match struct {
	first, second int32
	score         float64
}

// bestMatches counts shared words through an index of who uses each, so skills
// that share none are never compared. Memory is bounded by the limit.
func bestMatches(sets [][]string, threshold float64, limit int) (best []match, count int) {
	users, shared := map[string][]int32{}, make([]int32, len(sets))
	var touched []int32
	floor := -1.0
	trim := func() {
		slices.SortFunc(best, func(a, b match) int {
			return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.second, b.second), cmp.Compare(a.first, b.first))
		})
		if len(best) > limit {
			best, floor = best[:limit], best[limit].score
		}
	}
	for second, set := range sets {
		for _, word := range set {
			for _, first := range users[word] {
				if shared[first]++; shared[first] == 1 {
					touched = append(touched, first)
				}
			}
			users[word] = append(users[word], int32(second))
		}
		for _, first := range touched {
			both := int(shared[first])
			if score := float64(both) / float64(len(sets[first])+len(set)-both); score >= threshold {
				if count++; score > floor {
					best = append(best, match{first, int32(second), score})
				}
			}
			shared[first] = 0
		}
		if touched = touched[:0]; len(best)/2 > limit {
			trim()
		}
	}
	trim()
	return best, count
}
