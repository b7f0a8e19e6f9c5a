package prose

import (
	"strings"
	"unicode/utf8"
)

// ideographSize is the length in UTF-8 of every Chinese, Japanese and Korean character in the lexicon.
const ideographSize = 3

// maxWords ends a sentence that has no full stop, which bounds the cost of matching one.
const maxWords = 160

type token struct {
	term *term
	// ends has the classes of the words and phrases that end here.
	ends       classSet
	start, end int
	stem       uint32
	// position counts half words from the start of the sentence.
	position int
	// pause is the last punctuation before the token, or 0.
	pause     byte
	inflected bool
	quoted    bool
	adverb    bool
	negated   bool
	shape     shape
}

// hit is a word or phrase of the lexicon, by its first and last token.
type hit struct {
	term        *term
	first, last int
}

type sentence struct {
	tokens []token
	hits   []hit
	// affirmed leaves out the classes that are only negated.
	classes, affirmed classSet
	// crossedOut says that the sentence starts with a mark such as ❌.
	crossedOut bool
	question   bool
}

// scanner cuts one unit's text into sentences.
type scanner struct {
	*grammar
	text     string
	at       int
	sentence sentence
	position int
	pause    byte
	// closer is the mark that ends the quotation which is open, or 0.
	closer      rune
	lower       []byte
	fieldList   []uint32
	shapeCache  *shapeCache
	featureList []feature
	cache       *wordCache
	// lastSeen has, for each term, the serial number of the last sentence that held it.
	lastSeen []uint32
	serial   uint32
}

func newScanner(cache *wordCache, shapes *shapeCache) scanner {
	g := compiled()
	return scanner{grammar: g, cache: cache, shapeCache: shapes, lastSeen: make([]uint32, g.terms)}
}

func (s *scanner) reset(text string) { s.text, s.at, s.closer = text, 0, 0 }

// next reads one sentence, and reports whether there was one.
func (s *scanner) next() bool {
	s.sentence = sentence{tokens: s.sentence.tokens[:0], hits: s.sentence.hits[:0]}
	s.position, s.pause = 0, '.'
	s.serial++
	for s.at < len(s.text) && len(s.sentence.tokens) < maxWords {
		c := s.text[s.at]
		switch {
		case c == ' ':
			s.at++
		case byteKinds[c] == letter:
			s.readWord()
		case byteKinds[c] == joiner && s.readShape():
		case s.readMark() && len(s.sentence.tokens) > 0:
			s.findPhrases()
			return true
		}
	}
	s.findPhrases()
	return len(s.sentence.tokens) > 0
}

const (
	letter = 1 + iota
	// joiner holds the parts of a path, address or variable together.
	joiner
)

var byteKinds = func() (kinds [256]uint8) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789" {
		kinds[c] = letter
	}
	for _, c := range `/.~$_@\%` {
		kinds[c] = joiner
	}
	// The lead bytes of accented Latin, Greek and Cyrillic letters.
	for c := 0xC3; c <= 0xD4; c++ {
		kinds[c] = letter
	}
	return kinds
}()

// add appends the token that ends here. It is filled in place, which is much faster than copying one.
func (s *scanner) add(start int, word sense, width int) *token {
	s.sentence.tokens = append(s.sentence.tokens, token{})
	t := &s.sentence.tokens[len(s.sentence.tokens)-1]
	t.term, t.stem, t.inflected, t.adverb = word.term, word.stem, word.inflected, word.adverb
	t.start, t.end, t.position, t.pause, t.quoted = start, s.at, s.position, s.pause, s.closer != 0
	s.position, s.pause = s.position+width, 0
	return t
}

// readMark reads punctuation or an ideograph, and reports whether it ends the sentence.
func (s *scanner) readMark() bool {
	start := s.at
	r, size := utf8.DecodeRuneInString(s.text[start:])
	s.at += size
	switch r {
	case '.', '!', '?':
		s.sentence.question = r == '?'
		return s.at == len(s.text) || strings.IndexByte(" \n*\"", s.text[s.at]) >= 0 && !abbreviated(s.text[:start])
	case '。', '！', '？':
		s.sentence.question = r == '？'
		return true
	case '\n':
		return s.breaksSentence(start)
	case ',', '，':
		s.pause = ','
	case '、':
		s.pause = ':'
	case ':', '：', '(', '（', '[', ']', '>', '→':
		s.pause = ':'
	case ';', '；', '|', '—', '–':
		s.pause = ';'
	case '-':
		if start > 0 && s.text[start-1] == ' ' && strings.HasPrefix(s.text[s.at:], " ") {
			s.pause = ';'
		}
	case '❌', '✗', '✘', '🚫', '⛔':
		s.sentence.crossedOut = true
	case s.closer:
		s.closer = 0
	case '"', '`', '\'', '“', '‘', '「', '«':
		s.openQuotation(r)
	case '的':
	default:
		if r >= 0x3040 && r <= 0x9FFF || r >= 0xAC00 && r <= 0xD7A3 {
			s.add(start, sense{term: s.words[s.text[start:s.at]], stem: uint32(r) << 8}, 1)
		}
	}
	return false
}

// maxQuotation keeps a stray quotation mark from claiming the rest of a paragraph.
const maxQuotation = 600

func (s *scanner) openQuotation(opener rune) {
	closer := opener
	switch opener {
	case '“', '‘', '「':
		closer++
	case '«':
		closer = '»'
	case '\'':
		if s.at > 1 && byteKinds[s.text[s.at-2]] == letter {
			return
		}
	}
	if s.closer == 0 && strings.ContainsRune(s.text[s.at:min(len(s.text), s.at+maxQuotation)], closer) {
		s.closer = closer
	}
}

// breaksSentence tells a line that starts a new item from one that is only wrapped.
func (s *scanner) breaksSentence(newline int) bool {
	rest := strings.TrimLeft(s.text[newline+1:min(len(s.text), newline+80)], " \t#>/")
	if len(rest) < 3 {
		return true
	}
	return rest[0] == '\n' || rest[0] == '|' || strings.IndexByte("-*+", rest[0]) >= 0 && rest[1] == ' ' ||
		rest[0] >= '0' && rest[0] <= '9' && (rest[1] == '.' || rest[1] == ')')
}

func abbreviated(before string) bool {
	return strings.HasSuffix(before, "e.g") || strings.HasSuffix(before, "i.e") ||
		strings.HasSuffix(before, " etc") || strings.HasSuffix(before, " vs") || strings.HasSuffix(before, "..")
}

func (s *scanner) findPhrases() {
	tokens := s.sentence.tokens
	for first := range tokens {
		t := tokens[first].term
		for last := first; t != nil; last++ {
			if t.named {
				s.sentence.hits = append(s.sentence.hits, hit{t, first, last})
				s.sentence.classes, tokens[last].ends = s.sentence.classes.with(t.classes), tokens[last].ends.with(t.classes)
				s.lastSeen[t.id] = s.serial
			}
			if t.longer == nil || last+1 == len(tokens) || tokens[last+1].term == nil || tokens[last+1].pause != 0 {
				break
			}
			t = t.followedBy(tokens[last+1].term)
		}
	}
	s.markNegation()
}
