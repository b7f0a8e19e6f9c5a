package extract

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"assay/internal/archive"
	"assay/internal/skill"
	"assay/internal/textfile"
)

// folderFiles is the files of a bundle or an archive, sorted by path.
type folderFiles struct {
	prefix string
	files  []skill.File
}

// find returns the data of the file with a full name.
func (f *folderFiles) find(name string) ([]byte, bool) {
	if f == nil {
		return nil, false
	}
	i, found := slices.BinarySearchFunc(f.files, strings.TrimPrefix(name, f.prefix), func(file skill.File, name string) int {
		return strings.Compare(file.Path, name)
	})
	if !found {
		return nil, false
	}
	return f.files[i].Data, true
}

// files reads every file but the one whose text is done.
func (x *extractor) files(prefix string, files []skill.File, done string) {
	siblings := &folderFiles{prefix, files}
	for _, f := range files {
		if f.Path != done {
			x.file(prefix+f.Path, f.Data, siblings)
		} else if !IsText(f.Data) {
			x.binary(f.Path, f.Data)
		}
	}
}

// file reads a file as what its content shows it to be.
func (x *extractor) file(name string, data []byte, siblings *folderFiles) {
	base := baseName(name)
	switch {
	case archive.Is(data):
		x.archive(name, data)
	case isBytecode(data):
		x.bytecode(name, data, siblings)
	case skill.IsFinderMetadata(path.Base(name), data):
		x.lift(name, printable("Finder metadata", data))
	case bytes.HasPrefix(data, []byte("%PDF-")) && x.pdf(name, data):
	case IsText(data):
		x.textFile(name, textfile.Decode(data))
		return
	case x.media(name, data):
	default:
		x.binary(name, data)
	}
	// An interpreter skips what it cannot read, so a script may begin as anything.
	if language := languageOfFile(base); language >= Python && language <= Batch || bytes.HasPrefix(data, []byte("#!")) || path.Ext(base) == ".md" {
		x.textFile(name, textfile.Decode(withoutNoise(data)))
	}
}

// IsText reports whether data is text, perhaps with a few stray bytes.
func IsText(data []byte) bool {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		text := textfile.Decode(data[:min(len(data), 4096)&^1])
		return strings.Count(text, "\ufffd") <= 2 && (len(text) < 200 || strings.ContainsAny(text, " \n"))
	}
	// Binary data nearly always has a zero byte, which is quick to look for.
	if bytes.IndexByte(data, 0) < 0 {
		data = data[:min(len(data), 1024)]
	}
	var controls int
	var zeros [2]int
	for i, c := range data {
		switch {
		case c >= ' ' || c >= '\t' && c <= '\r' || c == 0x1b:
		case c == 0:
			zeros[i&1]++
		default:
			if controls++; controls > 2+len(data)/200 {
				return false
			}
		}
	}
	// UTF-16 with no mark has its zeros in every other place.
	wide := min(zeros[0], zeros[1]) == 0 && zeros[0]+zeros[1] > len(data)/4
	return wide || controls+zeros[0]+zeros[1] <= 2+len(data)/100
}

// withoutNoise empties the lines of binary data, and keeps the others.
func withoutNoise(data []byte) []byte {
	var text []byte
	for line := range bytes.Lines(data) {
		if len(line) < 8 || !IsText(line) {
			line = []byte("\n")
		}
		text = append(text, line...)
	}
	return text
}

func (x *extractor) binary(name string, data []byte) {
	what := Program(data)
	if what != "" {
		x.odd(Executable, name, what)
		if base := baseName(name); namesMedia(base) || namesText(base) {
			x.odd(Disguised, name, what)
		}
	} else if kind := mimetype.Detect(data); kind.Extension() == "" {
		what = "binary data of no known kind"
	} else {
		what = "a binary file (" + kind.String() + ")"
	}
	x.unread(name, what+", which cannot be analysed")
}

// Program names the kind of compiled program that data is, or returns "".
func Program(data []byte) string {
	switch head := string(data[:min(len(data), 64)]); {
	case strings.HasPrefix(head, "\x7fELF"):
		return "a Linux executable"
	case strings.HasPrefix(head, "MZ") && strings.Contains(head, "\x00\x00\x00"):
		return "a Windows executable"
	case hasAnyPrefix(head, "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xfe\xed\xfa", "\xca\xfe\xba\xbe\x00\x00\x00\x02"):
		return "a macOS executable"
	case strings.HasPrefix(head, "\xca\xfe\xba\xbe"):
		return "a Java class"
	case strings.HasPrefix(head, "\x00asm"):
		return "a WebAssembly module"
	}
	return ""
}

func (x *extractor) archive(name string, data []byte) {
	if x.archives >= archive.MaxDepth {
		x.unread(name, fmt.Sprintf("archives are nested more than %d deep", archive.MaxDepth))
		return
	}
	entries, err := archive.Read(name, data, x.budget)
	if err != nil {
		x.unread(name, "the archive "+err.Error())
		return
	}
	var files []skill.File
	locked := false
	for _, entry := range entries {
		switch {
		case entry.Unread != "":
			locked = locked || entry.Unread == archive.Encrypted
			x.unread(name+"!"+entry.Path, entry.Unread)
		case entry.Link == "":
			files = append(files, skill.File{Path: entry.Path, Data: entry.Data})
		case path.IsAbs(entry.Link) || strings.HasPrefix(path.Join(path.Dir(entry.Path), entry.Link)+"/", "../"):
			x.unread(name+"!"+entry.Path, "a link that leaves its archive")
		}
	}
	if locked {
		x.odd(Locked, name, "")
	}
	x.archives++
	defer func() { x.archives-- }()
	if parts := (&folderFiles{name + "!", files}); isOffice(parts) {
		x.office(parts)
		return
	}
	if base := baseName(name); namesMedia(base) || namesText(base) {
		x.odd(Disguised, name, "an archive")
	}
	x.files(name+"!", files, "")
}

// baseName is a file's own name, in lower case.
func baseName(name string) string {
	return strings.ToLower(path.Base(name[strings.LastIndexByte(name, '!')+1:]))
}

// namesMedia reports whether a name promises something to look at or listen to.
func namesMedia(base string) bool {
	switch path.Ext(base) {
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".ico", ".svg", ".tif", ".tiff", ".ttf", ".otf", ".woff", ".woff2",
		".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".mp3", ".mp4", ".wav", ".ds_store":
		return true
	}
	return false
}

func namesText(base string) bool {
	switch path.Ext(base) {
	case ".md", ".txt", ".json", ".yaml", ".yml", ".toml", ".csv", ".log", ".css", ".html", ".ini", ".cfg":
		return true
	}
	return false
}
