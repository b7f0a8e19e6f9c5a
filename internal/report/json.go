package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"assay/internal/evidence"
)

func init() {
	register(Format{"json", func(w io.Writer, _ Options) Writer { return &jsonWriter{out: bufio.NewWriterSize(w, 64<<10)} }})
	register(Format{"jsonl", func(w io.Writer, _ Options) Writer { return linesWriter{json.NewEncoder(w)} }})
}

// jsonWriter writes an evidence.Report one skill at a time.
type jsonWriter struct {
	out    *bufio.Writer
	skills int
}

func (j *jsonWriter) Skill(a evidence.Assessment) error {
	lead := ",\n    "
	if j.skills++; j.skills == 1 {
		lead = jsonOpening() + "\n    "
	}
	return j.value(lead, a, "    ")
}

func (j *jsonWriter) Close(pairs []evidence.Pair, shard *evidence.Shard) error {
	lead := "\n  "
	if j.skills == 0 {
		lead = jsonOpening()
	}
	err := j.value(lead+"],\n  \"pairs\": ", append([]evidence.Pair{}, pairs...), "  ")
	if err == nil && shard != nil {
		err = j.value(",\n  \"shard\": ", shard, "  ")
	}
	if err != nil {
		return err
	}
	_, _ = j.out.WriteString("\n}\n") // Flush reports any error
	return j.out.Flush()
}

func jsonOpening() string {
	return fmt.Sprintf("{\n  \"schema\": %d,\n  \"skills\": [", evidence.Schema)
}

func (j *jsonWriter) value(lead string, value any, indent string) error {
	data, err := json.MarshalIndent(value, indent, "  ")
	if err != nil {
		return err
	}
	_, _ = j.out.WriteString(lead) // the next write reports any error
	_, err = j.out.Write(data)
	return err
}

// linesWriter writes a line for each skill, and a last one that has no "path".
type linesWriter struct{ encoder *json.Encoder }

func (l linesWriter) Skill(a evidence.Assessment) error { return l.encoder.Encode(a) }

func (l linesWriter) Close(pairs []evidence.Pair, shard *evidence.Shard) error {
	return l.encoder.Encode(struct {
		Schema int             `json:"schema"`
		Pairs  []evidence.Pair `json:"pairs"`
		Shard  *evidence.Shard `json:"shard,omitempty"`
	}{evidence.Schema, append([]evidence.Pair{}, pairs...), shard})
}
