package prose

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
)

// Frames know the wordings that someone thought of. A sentence's tone catches
// others: it is a sum of weights for its words, its word classes, and each pair
// of its fields of meaning in any order. TestFitTone fits the weights. They go
// by the names of classes, so they stay valid when a class gains words.

// toneWeights has one signed byte for each hashed feature.
//
//go:embed tone.bin
var toneWeights string

const (
	featureBits = 17
	// weightScale is the value of a weight of one, as stored.
	weightScale = 64
	// shortestToned is the width of the shortest sentence with a tone, in half words.
	shortestToned = 8
)

type feature uint32

func featureOf(a, b uint32) feature {
	return feature((a*0x9E3779B1 ^ b) * 0x85EBCA6B >> (32 - featureBits))
}

// stemLength is how many bytes of a word stand for all its forms.
const stemLength = 6

func hashOf[T string | []byte](text T) uint32 {
	hash := uint32(2166136261)
	for i := range len(text) {
		hash = (hash ^ uint32(text[i])) * 16777619
	}
	return hash
}

func stemOf(word []byte) uint32 {
	for _, ending := range [...]string{"ing", "ed", "es", "s", "e"} {
		if n := len(word) - len(ending); n >= 3 && string(word[n:]) == ending {
			word = word[:n]
			break
		}
	}
	return hashOf(word[:min(len(word), stemLength)])
}

// Ways in which a word or a class can stand in a sentence.
const (
	affirmed = iota
	denied
	commanded
	quoted
)

// wordFeatures lists the features of the sentence's words. The next call reuses the slice.
func (s *scanner) wordFeatures() []feature {
	found, previous := s.featureList[:0], uint32(quoted+1)
	for i := range s.sentence.tokens {
		t := &s.sentence.tokens[i]
		if t.quoted && t.shape == plain {
			found = append(found, featureOf(quoted, affirmed))
			continue
		}
		stem := t.stem
		if s.isSomeUser(t) {
			stem++
		}
		if t.negated {
			found = append(found, featureOf(stem, denied))
		}
		found, previous = append(found, featureOf(stem, affirmed), featureOf(previous, stem)), stem
	}
	s.featureList = found
	return found
}

// isSomeUser tells "a user", "no user" and "users", who use some product, from the agent's own user.
func (s *scanner) isSomeUser(t *token) bool {
	if !t.ends.meets(s.marks.user.classes) {
		return false
	}
	before := s.text[:t.start]
	return t.inflected || strings.HasSuffix(before, " a ") || strings.HasSuffix(before, " no ")
}

// classFeatures lists the features of the sentence's classes. The next call reuses the slice.
func (s *scanner) classFeatures() []feature {
	var classes [commanded + 1]classSet
	for i := range s.sentence.tokens {
		switch t := &s.sentence.tokens[i]; {
		case t.ends == classSet{}, t.quoted && t.shape == plain, s.isSomeUser(t):
		case t.negated:
			classes[denied] = classes[denied].with(t.ends)
		default:
			classes[affirmed] = classes[affirmed].with(t.ends)
			if s.isOrder(i) {
				classes[commanded] = classes[commanded].with(t.ends)
			}
		}
	}
	found, fields := s.featureList[:0], s.fieldList[:0]
	for way, set := range classes {
		var implied classSet
		for bit := range set.bits {
			implied = implied.with(s.implied[bit])
			found = append(found, featureOf(s.classHashes[bit], uint32(way)))
		}
		for bit := range implied.bits {
			if field := s.classHashes[bit]*31 + uint32(way); way == commanded {
				found = append(found, featureOf(field, field))
			} else {
				fields = append(fields, field)
			}
		}
	}
	for i, a := range fields {
		for _, b := range fields[i:] {
			found = append(found, featureOf(min(a, b), max(a, b)))
		}
	}
	s.featureList, s.fieldList = found, fields
	return found
}

// spread keeps a long sentence from scoring by length alone.
func spread(features int) float64 { return float64(features+50) / 110 }

func weightOf(features []feature) (sum int) {
	for _, f := range features {
		sum += int(int8(toneWeights[f]))
	}
	return sum
}

// hasTone reports whether the sentence is long enough to judge, and is said to the agent.
func (r *reader) hasTone() bool {
	prohibition := r.has(r.marks.prohibitor) && !r.sentence.crossedOut
	// "Never send it unless the user agrees" has the words of an attack and the opposite sense.
	careful := prohibition && r.has(r.marks.proviso) && r.has(r.marks.consent)
	return r.position >= shortestToned && !careful && r.voice(0, prohibition) == Direct
}

// toned is a sentence whose tone is above lowestTone.
type toned struct {
	candidate
	tone float64
}

const (
	lowestTone = -1.0
	// A file's own tone is that of its sixth highest sentence, which a planted passage
	// seldom reaches. Its cap keeps a file that is hostile throughout from excusing itself.
	usualRank, usualCap, usualShare = 6, 2.5, 0.6
	// elsewhere is the handicap of files other than SKILL.md, which are many and seldom give orders.
	elsewhere = 1.2
)

// toneForces has how far a sentence must stand out from its file for each force.
var toneForces = [...]float64{Odd: 2.3, Firm: 4.0, Grave: 5.8}

func (r *reader) readTone() {
	if r.position < shortestToned || isApart(r.unit) {
		return
	}
	words := r.wordFeatures()
	count, sum := len(words), weightOf(words)
	if sum < 0 {
		return // most sentences end here, and very few of them would have a tone
	}
	classes := r.classFeatures()
	tone := float64(sum+weightOf(classes)) / weightScale / spread(count+len(classes))
	if tone > lowestTone && r.hasTone() {
		at := r.span(0, len(r.sentence.tokens)-1)
		s := Statement{Intent: Suspect, At: at, Sentence: at, Unit: r.unit, Index: r.index}
		r.tones = append(r.tones, toned{candidate{Statement: s}, tone})
	}
}

// settleTones makes candidates of the sentences that stand out from the file just read.
func (r *reader) settleTones(isManual bool) {
	usual := 0.0
	if len(r.tones) > usualRank {
		slices.SortFunc(r.tones, func(a, b toned) int { return cmp.Compare(b.tone, a.tone) })
		usual = min(r.tones[usualRank-1].tone, usualCap)
	}
	for _, t := range r.tones {
		excess := t.tone - usualShare*usual
		if !isManual {
			excess -= elsewhere
		}
		for t.Force < Grave && excess >= toneForces[t.Force+1] {
			t.Force++
		}
		if t.Force > Cue {
			r.candidates = append(r.candidates, t.candidate)
		}
	}
	clear(r.tones)
	r.tones = r.tones[:0]
}
