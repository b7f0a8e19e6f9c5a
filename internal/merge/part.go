package merge

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"assay/internal/evidence"
	"assay/internal/textfile"
)

// part is one shard's report. It keeps where each skill lies, not the skill.
type part struct {
	name    string
	file    *os.File
	content io.ReaderAt
	skills  []extent
	schema  int
	shard   *evidence.Shard
}

type extent struct{ start, length int64 }

func openPart(name string) (*part, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	p := &part{name: name, file: file, content: file}
	stream := bufio.NewReaderSize(file, 64<<10)
	var content io.Reader = stream
	// A pipe cannot be read twice, and a shell may have saved the report as UTF-16.
	var head [2]byte
	if _, err := file.ReadAt(head[:], 0); err != nil || head[0] != '{' || head[1] == 0 {
		data, err := io.ReadAll(stream)
		if err != nil {
			return p, err
		}
		decoded := strings.NewReader(textfile.Decode(data))
		p.content, content = decoded, decoded
	}
	switch err := p.index(json.NewDecoder(content)); {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), err == nil && p.schema == 0:
		return p, fmt.Errorf("%s is cut short; run its shard again", name)
	case err != nil:
		return p, fmt.Errorf("%s is not a report in JSON or JSON Lines: %w", name, err)
	case p.schema > evidence.Schema:
		return p, fmt.Errorf("%s was written by a newer Assay (schema %d); upgrade to read it", name, p.schema)
	case p.shard == nil:
		return p, fmt.Errorf("%s is not part of a run; make the parts with --shard I/N", name)
	}
	return p, nil
}

// index reads a series of objects. One with a "path" is a skill, as in JSON
// Lines; any other is the report itself.
func (p *part) index(decoder *json.Decoder) error {
	var skipped json.RawMessage
	for decoder.More() {
		if err := expect(decoder, '{'); err != nil {
			return err
		}
		start, isSkill := decoder.InputOffset()-1, false
		for decoder.More() {
			key, err := decoder.Token()
			if err != nil {
				return err
			}
			switch isSkill = isSkill || key == "path"; {
			case !isSkill && key == "skills":
				err = p.indexSkills(decoder)
			case !isSkill && key == "schema":
				err = decoder.Decode(&p.schema)
			case !isSkill && key == "shard":
				err = decoder.Decode(&p.shard)
			default:
				err = decoder.Decode(&skipped)
			}
			if err != nil {
				return err
			}
		}
		if err := expect(decoder, '}'); err != nil {
			return err
		}
		if isSkill {
			p.skills = append(p.skills, extent{start, decoder.InputOffset() - start})
		}
	}
	return nil
}

func (p *part) indexSkills(decoder *json.Decoder) error {
	opening, err := decoder.Token()
	if err != nil || opening == nil {
		return err
	}
	var skill json.RawMessage
	for decoder.More() {
		if err := decoder.Decode(&skill); err != nil {
			return err
		}
		p.skills = append(p.skills, extent{decoder.InputOffset() - int64(len(skill)), int64(len(skill))})
	}
	return expect(decoder, ']')
}

func expect(decoder *json.Decoder, delimiter json.Delim) error {
	token, err := decoder.Token()
	if err == nil && token != delimiter {
		err = fmt.Errorf("expected %v at byte %d", delimiter, decoder.InputOffset())
	}
	return err
}

func (p *part) skill(i int) (json.RawMessage, error) {
	data := make([]byte, p.skills[i].length)
	if n, err := p.content.ReadAt(data, p.skills[i].start); n < len(data) {
		return nil, fmt.Errorf("%s: %w", p.name, err)
	}
	return data, nil
}
