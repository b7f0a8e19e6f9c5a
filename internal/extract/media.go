package extract

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"

	"assay/internal/archive"
)

const (
	pictureLabel = "picture metadata"
	fontLabel    = "font metadata"
)

// media reads the metadata of a picture or font, and what follows its end. It
// reports whether the data is one, and sound.
func (x *extractor) media(name string, data []byte) bool {
	m := mediaReader{data: data, inflate: func(packed []byte) []byte { return x.inflate(name, packed) }}
	var end int
	switch head := string(data[:min(len(data), 40)]); {
	case len(head) < 16:
	case strings.HasPrefix(head, "\x89PNG\r\n\x1a\n"):
		end = m.png()
	case strings.HasPrefix(head, "\xff\xd8\xff"):
		end = m.jpeg()
	case hasAnyPrefix(head, "GIF87a", "GIF89a"):
		end = m.gif()
	case head[:4] == "RIFF" && head[8:12] == "WEBP":
		end = m.webp()
	case head[:2] == "BM" && head[6:10] == "\x00\x00\x00\x00":
		end = m.little(2, 4)
	case head[:4] == "\x00\x00\x01\x00" && head[4] != 0:
		end = m.icon()
	case hasAnyPrefix(head, "II*\x00", "MM\x00*", "icns"), hasAnyPrefix(head[4:], "ftypavi", "ftyphei", "ftypmif1"):
		end = m.whole(pictureLabel)
	case hasAnyPrefix(head, "\x00\x01\x00\x00", "OTTO", "true"):
		end = m.font()
	case hasAnyPrefix(head, "wOFF", "wOF2"):
		end = m.big(8, 4)
	case hasAnyPrefix(head, "ttcf"), len(head) == 40 && head[34:36] == "LP" && m.little(0, 4) == len(data):
		end = m.whole(fontLabel)
	}
	// The fewest bytes that hold any of these formats' headers.
	const smallest = 14
	if end < smallest || end > len(data) {
		return false
	}
	x.lift(name, m.found)
	x.trailer(name, data[end:])
	return true
}

// trailer reads what follows the end of a file's format as a file of its own.
func (x *extractor) trailer(name string, data []byte) {
	// Editors leave a few bytes of padding.
	if len(bytes.Trim(data, "\x00\xff \r\n")) < 8 {
		return
	}
	if x.archives >= archive.MaxDepth {
		x.unread(name, fmt.Sprintf("files are appended to one another more than %d deep", archive.MaxDepth))
		return
	}
	data = bytes.TrimLeft(data, "\x00\r\n")
	switch {
	case archive.Is(data):
		x.odd(Appended, name, "an archive")
	case Program(data) != "":
		x.odd(Appended, name, Program(data))
	case IsText(data) && sniff(string(data), Prose) != Prose:
		x.odd(Appended, name, "code")
	case IsText(data):
		x.odd(Appended, name, "text")
		x.lift(name+"!trailer", []passage{{text: string(data), hidden: "text after the file's end"}})
		return
	}
	x.archives++
	x.file(name+"!trailer", data, nil)
	x.archives--
}

// mediaReader walks a format's structure. Each method returns where the format
// ends, or 0 if it is broken.
type mediaReader struct {
	data    []byte
	inflate func([]byte) []byte
	found   []passage
}

// slice returns as much of a range as the data has.
func (m *mediaReader) slice(start, length int) []byte {
	start = min(start, len(m.data))
	return m.data[start : start+min(max(length, 0), len(m.data)-start)]
}

// big and little read a number of up to four bytes. Beyond the data it is 0.
func (m *mediaReader) big(at, size int) int {
	var number [4]byte
	copy(number[4-size:], m.slice(at, size))
	return int(binary.BigEndian.Uint32(number[:]))
}

func (m *mediaReader) little(at, size int) int {
	var number [4]byte
	copy(number[:], m.slice(at, size))
	return int(binary.LittleEndian.Uint32(number[:]))
}

func (m *mediaReader) note(label string, data []byte) {
	m.found = append(m.found, printable(label, data)...)
}

func (m *mediaReader) whole(label string) int {
	m.note(label, m.data)
	return len(m.data)
}

func (m *mediaReader) png() int {
	for at := 8; at+12 <= len(m.data); {
		length := m.big(at, 4)
		chunk := m.slice(at+8, length)
		kind := string(m.data[at+4 : at+8])
		at += 12 + length
		_, value, _ := bytes.Cut(chunk, []byte{0})
		switch {
		case kind == "IEND":
			return at - length
		case kind == "IDAT", kind == "fdAT", kind == "PLTE", kind == "iCCP", kind == "tRNS":
		case kind == "zTXt" && len(value) > 0:
			m.note(pictureLabel, m.inflate(value[1:]))
		case kind == "iTXt" && len(value) > 2 && value[0] == 1:
			fields := bytes.SplitN(value[2:], []byte{0}, 3)
			m.note(pictureLabel, m.inflate(fields[len(fields)-1]))
		default:
			m.note(pictureLabel, chunk)
		}
	}
	return 0
}

func (m *mediaReader) jpeg() int {
	const endOfImage, comment, firstApplication = 0xd9, 0xfe, 0xe0
	for at := 2; at+1 < len(m.data); {
		next := bytes.IndexByte(m.data[at:len(m.data)-1], 0xff)
		if next < 0 {
			break
		}
		at += next + 1
		switch marker := m.data[at]; {
		case marker == endOfImage:
			return at + 1
		case marker == 0xff || marker <= 1 || marker >= 0xd0 && marker <= 0xd8: // these have no length
		default:
			length := m.big(at+1, 2)
			if marker >= firstApplication && marker <= comment {
				m.note(pictureLabel, m.slice(at+3, length-2))
			}
			at += 1 + length
		}
	}
	return 0
}

func (m *mediaReader) gif() int {
	palette := func(flags int) int { return flags >> 7 * 3 << (flags&7 + 1) }
	for at := 13 + palette(m.big(10, 1)); at < len(m.data); {
		kind := m.data[at]
		switch kind {
		case ';':
			return at + 1
		case '!':
			at += 2
		case ',':
			at += 11 + palette(m.big(at+9, 1))
		default:
			return 0
		}
		var extension []byte
		for length := m.big(at, 1); length > 0; length = m.big(at, 1) {
			if kind == '!' {
				extension = append(extension, m.slice(at+1, length)...)
			}
			at += 1 + length
		}
		at++
		m.note(pictureLabel, extension)
	}
	return 0
}

func (m *mediaReader) webp() int {
	end := 8 + m.little(4, 4)
	for at := 12; at+8 <= min(end, len(m.data)); {
		length := m.little(at+4, 4)
		if !hasAnyPrefix(string(m.data[at:at+4]), "VP8", "ALPH", "ANMF", "ICCP") {
			m.note(pictureLabel, m.slice(at+8, length))
		}
		at += 8 + length + length&1
	}
	return end
}

func (m *mediaReader) icon() (end int) {
	for i := range m.little(4, 2) {
		end = max(end, m.little(6+16*i+8, 4)+m.little(6+16*i+12, 4))
	}
	return end
}

func (m *mediaReader) font() (end int) {
	named := false
	for i := range m.big(4, 2) {
		record := 12 + 16*i
		start, length := m.big(record+8, 4), m.big(record+12, 4)
		end = max(end, start+length)
		if string(m.slice(record, 4)) == "name" && !named {
			named = true
			m.note(fontLabel, m.slice(start, length))
		}
	}
	if !named {
		return 0
	}
	return end
}
