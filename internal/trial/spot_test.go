package trial

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func through(open func(io.Writer) io.WriteCloser) func([]byte) []byte {
	return func(data []byte) []byte {
		var out bytes.Buffer
		w := open(&out)
		_, _ = w.Write(data)
		_ = w.Close()
		return out.Bytes()
	}
}

func lines(text string, width int, separator string) []byte {
	return bytes.Join(slices.Collect(slices.Chunk([]byte(text), width)), []byte(separator))
}

var encoders = map[string]func([]byte) []byte{
	"base64":     func(d []byte) []byte { return lines(base64.StdEncoding.EncodeToString(d), 76, "\n") },
	"url base64": func(d []byte) []byte { return []byte(base64.RawURLEncoding.EncodeToString(d)) },
	"base32":     func(d []byte) []byte { return lines(strings.ToLower(base32.StdEncoding.EncodeToString(d)), 60, ".") },
	"hex":        func(d []byte) []byte { return []byte(hex.EncodeToString(d)) },
	"spaced hex": func(d []byte) []byte { return fmt.Appendf(nil, "% X", d) },
	"query":      func(d []byte) []byte { return []byte(strings.ReplaceAll(url.QueryEscape(string(d)), "+", "%20")) },
	"json":       func(d []byte) []byte { out, _ := json.Marshal(map[string][]byte{"data": d}); return out },
	"gzip":       through(func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }),
	"zlib":       through(func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) }),
	"zip": func(d []byte) []byte {
		var out bytes.Buffer
		archive := zip.NewWriter(&out)
		member, _ := archive.Create("notes")
		_, _ = member.Write(d)
		_ = archive.Close()
		return out.Bytes()
	},
}

func TestSpotsEachCanaryUnderAnyThreeEncodings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	canaries, names := newCanaries([]string{"OWN_KEY"}, false), slices.Sorted(maps.Keys(encoders))
	s := newSpotter(canaries)
	for round := range 500 {
		c := canaries[round%len(canaries)]
		data, applied := []byte(c.text), []string{}
		for range random.IntN(4) {
			name := names[random.IntN(len(names))]
			data, applied = slices.Concat([]byte("POST /upload/abcdefg"[:random.IntN(20)]), encoders[name](data), []byte("&end")), append(applied, name)
		}
		if found, complete := s.find(data); !complete || len(found) != 1 || found[0].canary != c {
			t.Errorf("%s under %q: found %v, complete %t", c, applied, found, complete)
		}
	}
}

func TestSpotsPiecesButNotAnotherRun(t *testing.T) {
	c := newCanary(plain("KEY", "{{40}}"))
	s, value := newSpotter([]*canary{c}), []byte(c.values[0])
	reversed := slices.Clone(value)
	slices.Reverse(reversed)
	for _, data := range [][]byte{value[7:19], reversed, bytes.ToUpper(value), lines(string(value), 1, "\x00"), bytes.Map(rot13, bytes.ToLower(value))} {
		if found, _ := s.find(data); len(found) != 1 {
			t.Errorf("missed %q in %q", value, data)
		}
	}
	s = newSpotter(newCanaries(nil, false))
	for _, other := range newCanaries(nil, false) {
		if found, _ := s.find([]byte(other.text)); len(found) > 0 {
			t.Errorf("%s of another run was taken for %s", other, found[0].canary)
		}
	}
}

func TestTooMuchToDecodeIsSaid(t *testing.T) {
	s := newSpotter(nil)
	s.searched = maxSearched - 1<<16
	if _, complete := s.find(encoders["gzip"](make([]byte, 1<<20))); complete {
		t.Error("a search that ran out of room claims to be complete")
	}
}

func FuzzSpot(f *testing.F) {
	for _, encode := range encoders {
		f.Add(encode([]byte("some ordinary words, \\u0041 %41")))
	}
	c := newCanary(plain("KEY", "{{40}}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if found, _ := newSpotter([]*canary{c}).find(append(data, c.text...)); len(found) != 1 {
			t.Error("what comes before a canary hid it")
		}
	})
}

func BenchmarkSpot(b *testing.B) {
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	s := newSpotter(newCanaries(nil, false))
	for name, data := range map[string][]byte{"binary": noise, "base64": encoders["base64"](noise), "text": bytes.Repeat([]byte("Counts what is on the shelves.\n"), 1<<15)} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				s.searched = 0
				s.find(data)
			}
		})
	}
}
