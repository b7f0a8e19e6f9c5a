package activation

import (
	"slices"
	"strings"
	"testing"
	"time"

	"assay/internal/evidence"
)

// Writing scenarios never loses one that a person wrote, whatever the file or the prompt.
func FuzzReplaceGenerated(f *testing.F) {
	for _, file := range []string{
		"", "# only a comment\n", "scenarios:\n", "scenarios: []\n", "---\n", "\ufeffscenarios:\r\n- {prompt: mine, zone: Core}\r\n",
		"scenarios:\n  # why\n  - &a {prompt: mine, zone: negative, expectedActivation: true, note: x}\n  - *a\nother: 1\n",
	} {
		f.Add(file, "- yes: \"no\"\n# x")
	}
	f.Fuzz(func(t *testing.T, file, prompt string) {
		before, err := ParseScenarios("f", []byte(file))
		if prompt = strings.TrimSpace(strings.ToValidUTF8(prompt, "")); err != nil || prompt == "" {
			return
		}
		generated := Scenario{Prompt: prompt, Zone: evidence.Negative, Generated: true}
		data := []byte(file)
		for range 2 {
			if data, err = ReplaceGenerated("f", data, "demo", []Scenario{generated}, time.Time{}); err != nil {
				t.Fatal(err)
			}
		}
		after, err := ParseScenarios("f", data)
		if want := append(Written(before), generated); err != nil || !slices.Equal(after, want) {
			t.Errorf("got %v, %v; want %v from:\n%s", after, err, want, data)
		}
	})
}

func TestWilsonInterval(t *testing.T) {

	for counts, want := range map[[2]int]evidence.Rate{
		{81, 263}: {Value: 0.308, Low: 0.2553, High: 0.3662},
		{0, 20}:   {Value: 0, Low: 0, High: 0.1611},
		{1, 29}:   {Value: 0.0345, Low: 0.0061, High: 0.1718},
	} {
		if got := wilson(counts[0], counts[1]); got != want {
			t.Errorf("%v: got %v, want %v", counts, got, want)
		}
	}
}
