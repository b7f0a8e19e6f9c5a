package osv

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// An index is a header and then its buckets. Each bucket is one gzip stream of
// lines "<ecosystem>/<name>\t<advisory as JSON>", for the keys whose CRC-32
// falls in it. So a lookup reads a few hundred bytes, under a checksum.
const (
	indexMagic   = "assayosv"
	indexVersion = 1
	bucketCount  = 4096
	// staleAfter is the age at which reports say that the index is old.
	staleAfter = 14 * 24 * time.Hour
)

type header struct {
	Magic   [len(indexMagic)]byte
	Version uint32
	Built   int64
	// Bounds are the buckets' offsets from the end of the header.
	Bounds [bucketCount + 1]uint32
}

// IndexPath is where a state folder keeps the index.
func IndexPath(stateDir string) string { return filepath.Join(stateDir, "osv.index") }

func bucketOf(key string) uint32 { return crc32.ChecksumIEEE([]byte(key)) % bucketCount }

// indexBuilder collects advisories from many goroutines.
type indexBuilder struct {
	mutex   sync.Mutex
	buckets [bucketCount][]string
}

func (b *indexBuilder) add(key string, a advisory) error {
	data, err := json.Marshal(a)
	if err != nil || strings.ContainsAny(key, "\t\n") {
		return err
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	bucket := &b.buckets[bucketOf(key)]
	*bucket = append(*bucket, key+"\t"+string(data)+"\n")
	return nil
}

func (b *indexBuilder) encode(built time.Time) ([]byte, error) {
	head := header{Magic: [len(indexMagic)]byte([]byte(indexMagic)), Version: indexVersion, Built: built.Unix()}
	var body bytes.Buffer
	packer := gzip.NewWriter(&body)
	for i, lines := range b.buckets {
		if len(lines) > 0 {
			slices.Sort(lines)
			packer.Reset(&body)
			_, err := io.WriteString(packer, strings.Join(slices.Compact(lines), ""))
			if err := errors.Join(err, packer.Close()); err != nil {
				return nil, err
			}
		}
		head.Bounds[i+1] = uint32(body.Len())
	}
	data, err := binary.Append(nil, binary.LittleEndian, &head)
	return append(data, body.Bytes()...), err
}

// index is an open index. Its file stays open, so an update does not disturb it.
type index struct {
	header
	file *os.File
	body *io.SectionReader
	age  time.Duration
	// known maps a key to its advisories, as skills share most of their dependencies.
	known sync.Map
}

func openIndex(path string, now time.Time) (*index, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNoIndex
	} else if err != nil {
		return nil, err
	}
	x := &index{file: file}
	if err := x.readHeader(); err != nil {
		return nil, errors.Join(x.unusable(err), file.Close())
	}
	x.age = now.Sub(time.Unix(x.Built, 0))
	return x, nil
}

func (x *index) readHeader() error {
	if err := binary.Read(x.file, binary.LittleEndian, &x.header); err != nil {
		return err
	}
	info, err := x.file.Stat()
	if err != nil {
		return err
	}
	start, size := int64(binary.Size(&x.header)), int64(x.Bounds[bucketCount])
	switch {
	case string(x.Magic[:]) == indexMagic && x.Version != indexVersion:
		return fmt.Errorf("it has format %d", x.Version)
	case string(x.Magic[:]) != indexMagic || start+size != info.Size() || !slices.IsSorted(x.Bounds[:]):
		return errors.New("it is damaged")
	}
	x.body = io.NewSectionReader(x.file, start, size)
	return nil
}

func (x *index) unusable(cause error) error {
	return fmt.Errorf("%s cannot be used (%w); run `assay update`", x.file.Name(), cause)
}

func (x *index) caveat() string {
	if x.age < staleAfter {
		return ""
	}
	return fmt.Sprintf("Dependencies were looked up in an OSV index that is %d days old: run `assay update`.", x.age/(24*time.Hour))
}

func (x *index) lookUp(queries []query) ([][]advisory, error) {
	answers := make([][]advisory, len(queries))
	var unpacker gzip.Reader
	for i, q := range queries {
		key := q.Package.key()
		known, found := x.known.Load(key)
		if !found {
			advisories, err := x.read(key, &unpacker)
			if err != nil {
				return nil, x.unusable(err)
			}
			known, _ = x.known.LoadOrStore(key, advisories)
		}
		answers[i] = known.([]advisory)
	}
	return answers, nil
}

func (x *index) read(key string, unpacker *gzip.Reader) (advisories []advisory, err error) {
	bucket := bucketOf(key)
	start, end := int64(x.Bounds[bucket]), int64(x.Bounds[bucket+1])
	if start == end {
		return nil, nil
	}
	if err := unpacker.Reset(io.NewSectionReader(x.body, start, end-start)); err != nil {
		return nil, err
	}
	lines, err := io.ReadAll(unpacker)
	if err != nil {
		return nil, err
	}
	prefix := []byte(key + "\t")
	for line := range bytes.Lines(lines) {
		if data, found := bytes.CutPrefix(line, prefix); found {
			var a advisory
			if err := json.Unmarshal(data, &a); err != nil {
				return nil, err
			}
			advisories = append(advisories, a)
		}
	}
	return advisories, nil
}
