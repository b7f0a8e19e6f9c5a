package extract

import (
	"encoding/binary"
	"index/suffixarray"
	"path"
	"strings"

	"assay/internal/textfile"
)

// The magic numbers at which the layout of Python's bytecode files changed.
const (
	python33, python37, python38, python311 = 3210, 3392, 3410, 3450
	python2                                 = 62000
)

// bytecodeHeader returns a .pyc file's magic number and the length of its header.
func bytecodeHeader(data []byte) (magic, length int) {
	switch magic = int(binary.LittleEndian.Uint16(data)); {
	case magic >= python2 || magic < python33:
		return magic, 8
	case magic < python37:
		return magic, 12
	}
	return magic, 16
}

func isBytecode(data []byte) bool {
	if len(data) < 24 || string(data[2:4]) != "\r\n" {
		return false
	}
	magic, header := bytecodeHeader(data)
	return (magic >= 3000 && magic < 4500 || magic >= python2 && magic < 62300) && data[header]&0x7f == 'c'
}

// bytecode compares the names and strings in a .pyc file with its source.
func (x *extractor) bytecode(name string, data []byte, siblings *folderFiles) {
	magic, header := bytecodeHeader(data)
	m := unmarshaller{data: data[header:], magic: magic}
	m.object(0, true)
	folder, base := path.Split(name)
	stem := strings.TrimSuffix(base, path.Ext(base))
	if strings.HasSuffix(folder, "__pycache__/") {
		stem, _, _ = strings.Cut(base, ".")
	}
	source, found := siblings.find(strings.TrimSuffix(folder, "__pycache__/") + stem + ".py")
	foreign := m.texts
	if found {
		foreign = missingFrom(textfile.Decode(source), m.texts)
	}
	switch {
	case !found:
		x.odd(OrphanBytecode, name, "")
		x.unread(name, "Python bytecode without its source")
	case m.broken:
		x.unread(name, "Python bytecode that is damaged or of an unknown version")
	case len(foreign) == 0:
	case strings.Contains(base, "-pytest-"): // pytest rewrites the assertions
		x.unread(name, "bytecode that pytest rewrote, which cannot be compared with its source")
	default:
		kind := StaleBytecode
		// Python skips a cache that records another size or hash, unless it is marked as unchecked.
		if header == 16 && (data[4] == 1 || data[4] == 0 && int(binary.LittleEndian.Uint32(data[12:])) == len(source)) {
			kind = ShadowingBytecode
		}
		x.odd(kind, name, strings.Join(foreign[:min(len(foreign), 200)], "\n"))
	}
	var passages []passage
	for _, text := range foreign {
		if len(text) >= minPrintable {
			passages = append(passages, passage{text: text, hidden: "bytecode"})
		}
	}
	x.lift(name, passages)
}

// missingFrom returns the texts that have a word which the source lacks. Words
// are compared because escapes and joined literals change a string's spelling.
func missingFrom(source string, texts []string) (missing []string) {
	// Adjacent literals are joined by the compiler.
	joined := strings.NewReplacer(`b"`, "", "b'", "", "+", "", `"`, "", "'", "", " ", "", "\n", "", `\`, "").Replace(source)
	index := suffixarray.New([]byte(source + joined + " return format"))
	for _, text := range texts {
		// The compiler makes up names such as <lambda>, __qualname__ and _Class__private.
		if strings.HasPrefix(text, "<") && strings.HasSuffix(text, ">") || isName(text) && strings.Contains(text, "__") && text != "__import__" ||
			text == "AssertionError" || text == "NotImplementedError" || strings.Contains(text, ".<locals>.") {
			continue
		}
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r > 0x7f || !isNameByte(byte(r)) }) {
			// A word of one repeated character is a folded product, such as "x" * 80.
			if strings.Trim(word, word[:1]) != "" && index.Lookup([]byte(word), 1) == nil {
				missing = append(missing, text)
				break
			}
		}
	}
	return missing
}

// unmarshaller collects the names and string constants in Python's marshal format.
type unmarshaller struct {
	data   []byte
	magic  int
	texts  []string
	broken bool
}

func (m *unmarshaller) take(n int) []byte {
	if n < 0 || n > len(m.data) {
		m.broken, m.data = true, nil
		return make([]byte, 4)
	}
	taken := m.data[:n]
	m.data = m.data[n:]
	return taken
}

func (m *unmarshaller) count(size int) int {
	if size == 1 {
		return int(m.take(1)[0])
	}
	return int(int32(binary.LittleEndian.Uint32(m.take(4))))
}

func (m *unmarshaller) objects(n, depth int, keep bool) {
	for ; n > 0 && !m.broken; n-- {
		m.object(depth+1, keep)
	}
}

func (m *unmarshaller) object(depth int, keep bool) {
	const maxDepth = 200
	if depth > maxDepth {
		m.broken = true
		return
	}
	var text []byte
	switch m.take(1)[0] & 0x7f {
	case 'N', 'F', 'T', 'S', '.':
	case 'i', 'r', 'R':
		m.take(4)
	case 'g', 'I':
		m.take(8)
	case 'y':
		m.take(16)
	case 'l':
		digits := m.count(4)
		m.take(2 * max(digits, -digits))
	case 's', 't', 'u', 'a', 'A':
		text = m.take(m.count(4))
	case 'z', 'Z':
		text = m.take(m.count(1))
	case ')':
		m.objects(m.count(1), depth, keep)
	case '(', '[', '<', '>':
		m.objects(m.count(4), depth, keep)
	case ':':
		m.objects(3, depth, keep)
	case 'c':
		m.code(depth)
	default:
		m.broken = true
	}
	if keep && len(text) > 0 {
		m.texts = append(m.texts, string(text))
	}
}

func (m *unmarshaller) code(depth int) {
	numbers, locals, ownNames, tables := 5, 3, 2, 1
	switch {
	case m.magic >= python2:
		numbers = 4
	case m.magic >= python311:
		locals, ownNames, tables = 2, 3, 2
	case m.magic >= python38:
		numbers = 6
	}
	m.take(4 * numbers)
	m.objects(1, depth, false) // the instructions
	m.objects(2, depth, true)  // constants and global names
	m.objects(locals+ownNames, depth, false)
	m.take(4)
	m.objects(tables, depth, false)
}
