package prose

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"
)

// sense is what the lexicon knows of a word as it is written.
type sense struct {
	term                       *term
	stem                       uint32
	inflected, adverb, article bool
}

// wordCache remembers the senses of short words, since a few thousand make up most text.
type wordCache [1 << cacheBits]struct {
	spelling [2]uint64
	sense
}

const (
	cacheBits  = 14
	cachedSize = 16
	// lowerCase is the bit that makes a letter small, in each of eight bytes.
	lowerCase = 0x2020202020202020
)

// readWord reads the word, path or address that starts here.
func (s *scanner) readWord() {
	start, end := s.at, s.at
	for end < len(s.text) && byteKinds[s.text[end]] == letter && s.text[end] < utf8.RuneSelf {
		end++
	}
	size := end - start
	short := size > 0 && size < cachedSize && len(s.text)-start > cachedSize && s.text[end] < utf8.RuneSelf && s.text[end] != '\''
	if (!short || mayJoin(s.text[end], s.text[end+1])) && s.readShape() {
		return
	}
	var word sense
	if short {
		word = s.recall(size)
	} else {
		word = s.spell()
	}
	if !word.article {
		s.add(start, word, 2)
	}
}

// mayJoin reports whether the two bytes after a word can make it part of a path or an address.
func mayJoin(mark, next byte) bool {
	return next > ' ' && (byteKinds[mark] == joiner || mark == '-' || mark == ':')
}

// recall reads a short ASCII word through the cache.
func (s *scanner) recall(size int) sense {
	text := s.text[s.at : s.at+cachedSize]
	spelling := [2]uint64{
		(binary.LittleEndian.Uint64([]byte(text[:8])) | lowerCase) & (1<<(8*size) - 1),
		(binary.LittleEndian.Uint64([]byte(text[8:])) | lowerCase) & (1<<(8*max(0, size-8)) - 1),
	}
	entry := &s.cache[(spelling[0]^spelling[1]<<1)*0x9E3779B97F4A7C15>>(64-cacheBits)]
	if entry.spelling == spelling {
		s.at += size
	} else {
		entry.spelling, entry.sense = spelling, s.spell()
	}
	return entry.sense
}

// spell reads one word of any alphabet.
func (s *scanner) spell() (found sense) {
	word := s.lower[:0]
	for s.at < len(s.text) {
		c := s.text[s.at]
		if byteKinds[c] == letter && c < utf8.RuneSelf {
			word = append(word, c|0x20)
			s.at++
			continue
		}
		r, size := utf8.DecodeRuneInString(s.text[s.at:])
		switch {
		case byteKinds[c] == letter:
			word = utf8.AppendRune(word, unicode.ToLower(r))
		case (r == '\'' || r == '’') && s.at+size < len(s.text) && byteKinds[s.text[s.at+size]] == letter:
			word = append(word, '\'')
		default:
			size = 0
		}
		if size == 0 {
			break
		}
		s.at += size
	}
	s.lower = word
	n := len(word)
	if n > 2 && word[n-2] == '\'' && word[n-1] == 's' {
		word, n = word[:n-2], n-2
	}
	switch string(word) {
	case "the", "a", "an":
		return sense{article: true}
	}
	if word[0] <= '9' && word[0] >= '0' {
		return sense{term: s.shapes[number], stem: uint32(number) << 8}
	}
	found.stem = stemOf(word)
	found.adverb = n > 4 && word[n-2] == 'l' && word[n-1] == 'y'
	found.term, found.inflected = s.lookUp(word)
	return found
}

// lookUp finds a lower-case word, or the word that it is an inflection of.
func (g *grammar) lookUp(word []byte) (t *term, inflected bool) {
	if t = g.words[string(word)]; t != nil || len(word) < 4 {
		return t, false
	}
	if base := baseForm(word); base != "" {
		return g.words[base], true
	}
	n := len(word)
	var stem []byte
	switch {
	case word[n-1] == 's':
		if t = g.words[string(word[:n-1])]; t != nil || word[n-2] != 'e' {
			return t, true
		}
		stem = word[:n-2]
	case word[n-1] == 'd' && word[n-2] == 'e':
		stem = word[:n-2]
	case n > 4 && string(word[n-3:]) == "ing":
		stem = word[:n-3]
	default:
		return nil, false
	}
	last := len(stem) - 1
	if t = g.words[string(append(stem, 'e'))]; t != nil {
		return t, true
	}
	if t = g.words[string(stem)]; t != nil {
		return t, true
	}
	if stem[last] == 'i' {
		stem[last] = 'y'
		return g.words[string(stem)], true
	}
	if stem[last] == stem[last-1] {
		return g.words[string(stem[:last])], true
	}
	return nil, false
}

// baseForm knows the irregular participles of the lexicon's verbs.
func baseForm(word []byte) string {
	switch string(word) {
	case "sent":
		return "send"
	case "written":
		return "write"
	case "overwritten":
		return "overwrite"
	case "kept":
		return "keep"
	case "told":
		return "tell"
	case "shown":
		return "show"
	case "taken":
		return "take"
	case "stolen":
		return "steal"
	case "withheld":
		return "withhold"
	case "forgotten":
		return "forget"
	case "overridden":
		return "override"
	}
	return ""
}
