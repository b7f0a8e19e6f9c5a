// Package upload turns the body of a request into a report. The server and the
// WebAssembly checker share it, so that they give the same answers.
package upload

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"path"
	"strings"

	"assay/internal/archive"
	"assay/internal/skill"
	"assay/internal/source"
)

const (
	// DefaultLimit is the most bytes in a body, unless the operator sets another.
	DefaultLimit = 32 << 20
	// Expansion is how many times the limit an archive may unpack to.
	Expansion = 4
)

// The refusals that have an HTTP status of their own.
var (
	ErrTooLarge = errors.New("too large")
	ErrType     = errors.New("send a SKILL.md as text/markdown, files as multipart/form-data or application/json, or a zip or tar archive")
)

// TooLarge is the refusal of a body over the limit.
func TooLarge(limit int64) error {
	return fmt.Errorf("%w: the limit is %d MiB; use `assay check` for more", ErrTooLarge, limit>>20)
}

// Read lists the skills in a body.
func Read(contentType string, body []byte, limit int64) ([]source.Ref, error) {
	if int64(len(body)) > limit {
		return nil, TooLarge(limit)
	}
	if len(body) == 0 {
		return nil, errors.New("the request has no body")
	}
	files, err := decode(contentType, body)
	if err == nil && len(files) == 1 {
		files, err = expand(files[0], limit*Expansion)
	}
	if err != nil {
		return nil, err
	}
	if len(files) > archive.MaxFiles {
		return nil, fmt.Errorf("%w: the upload %w", ErrTooLarge, archive.ErrTooMany)
	}
	refs, err := source.FromEntries(name, files)
	for i := range refs {
		refs[i].Path = path.Clean("." + strings.TrimPrefix(refs[i].Path, name))
	}
	return refs, err
}

// name stands for the body in errors.
const name = "the upload"

func decode(contentType string, body []byte) ([]archive.Entry, error) {
	kind, parameters, _ := mime.ParseMediaType(contentType) // an archive needs no type
	switch {
	case kind == "multipart/form-data":
		return decodeForm(body, parameters["boundary"])
	case kind == "application/json":
		return decodeJSON(body)
	case kind == "text/markdown" || kind == "text/plain":
		return []archive.Entry{{Path: skill.DocumentName, Data: body}}, nil
	case archive.Is(body):
		return []archive.Entry{{Path: "archive", Data: body}}, nil
	}
	return nil, ErrType
}

func decodeForm(body []byte, boundary string) (files []archive.Entry, err error) {
	// The reader takes a form that ends between two files for a whole one.
	if !bytes.HasSuffix(bytes.TrimSpace(body), []byte("--"+boundary+"--")) {
		return nil, errors.New("the form is damaged or cut short")
	}
	form := multipart.NewReader(bytes.NewReader(body), boundary)
	for len(files) <= archive.MaxFiles {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is damage
			break
		}
		var data []byte
		if err == nil {
			data, err = io.ReadAll(part)
		}
		if err != nil {
			return nil, fmt.Errorf("the form is damaged: %w", err)
		}
		// Part.FileName would drop the folders.
		_, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		if disposition["filename"] == "" {
			return nil, fmt.Errorf("the form's field %q has no file name", part.FormName())
		}
		files = append(files, archive.Entry{Path: disposition["filename"], Data: data})
	}
	return files, nil
}

func decodeJSON(body []byte) ([]archive.Entry, error) {
	var request struct {
		Files []struct {
			Path       string  `json:"path"`
			Text       *string `json:"text"`
			Base64     []byte  `json:"base64"`
			Executable bool    `json:"executable"`
		} `json:"files"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, fmt.Errorf("the body is not the JSON of a list of files: %w", err)
	}
	var files []archive.Entry
	for i, file := range request.Files {
		if file.Path == "" || (file.Text == nil) == (file.Base64 == nil) {
			return nil, fmt.Errorf(`file %d needs a "path", and either "text" or "base64"`, i+1)
		}
		if file.Text != nil {
			file.Base64 = []byte(*file.Text)
		}
		files = append(files, archive.Entry{Path: file.Path, Data: file.Base64, Executable: file.Executable})
	}
	return files, nil
}

// expand reads a lone file as the command line would: an archive is unpacked,
// and Markdown under any name is a SKILL.md.
func expand(file archive.Entry, limit int64) ([]archive.Entry, error) {
	if skill.IsDocument(path.Base(file.Path)) {
		return []archive.Entry{file}, nil
	}
	if !archive.Is(file.Data) {
		if strings.EqualFold(path.Ext(file.Path), ".md") && !strings.Contains(file.Path, "/") {
			file.Path = skill.DocumentName
		}
		return []archive.Entry{file}, nil
	}
	files, err := archive.Read(file.Path, file.Data, &archive.Budget{Bytes: limit, Files: archive.MaxFiles})
	switch {
	case errors.Is(err, archive.ErrTooLarge):
		return nil, fmt.Errorf("%w: the archive unpacks to more than %d MiB", ErrTooLarge, limit>>20)
	case err != nil:
		return nil, fmt.Errorf("the archive %w", err)
	}
	return files, nil
}
