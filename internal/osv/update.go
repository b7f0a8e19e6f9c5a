package osv

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/sync/errgroup"

	"assay/internal/failure"
	"assay/internal/httpclient"
	"assay/internal/scan/deps"
	"assay/internal/textfile"
)

// DefaultExport is where OSV publishes <ecosystem>/all.zip.
const DefaultExport = "https://osv-vulnerabilities.storage.googleapis.com"

const (
	maxExportBytes  = 4 << 30
	maxRecordBytes  = 64 << 20
	downloadTimeout = 30 * time.Minute
)

// Count is how many records of an ecosystem's export are in the index.
type Count struct {
	Ecosystem       deps.Ecosystem `json:"ecosystem"`
	Vulnerabilities int            `json:"vulnerabilities"`
	Malicious       int            `json:"malicious"`
}

// Summary describes a new index.
type Summary struct {
	Path       string  `json:"path"`
	Bytes      int     `json:"bytes"`
	Ecosystems []Count `json:"ecosystems"`
}

// Update builds the index from OSV's export, at a URL or in a folder. On any
// failure the index stays as it was.
func Update(ctx context.Context, stateDir, export string) (Summary, error) {
	summary := Summary{Path: IndexPath(stateDir), Ecosystems: make([]Count, len(deps.Ecosystems))}
	builder := new(indexBuilder)
	group, ctx := errgroup.WithContext(ctx)
	for i, ecosystem := range deps.Ecosystems {
		count := &summary.Ecosystems[i]
		count.Ecosystem = ecosystem
		group.Go(func() error {
			if !strings.Contains(export, "://") {
				return builder.addExport(filepath.Join(export, string(ecosystem), "all.zip"), count)
			}
			if err := builder.addDownload(ctx, strings.TrimSuffix(export, "/")+"/"+string(ecosystem)+"/all.zip", count); err != nil {
				return failure.Infrastructure("downloading OSV's export for %s: %w", ecosystem, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return summary, err
	}
	data, err := builder.encode(time.Now())
	if err != nil {
		return summary, err
	}
	summary.Bytes = len(data)
	return summary, textfile.Write(summary.Path, data, 0o644)
}

func (b *indexBuilder) addDownload(ctx context.Context, url string, count *Count) error {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := httpclient.New(retries, downloadTimeout).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %s", response.Status)
	}
	file, err := os.CreateTemp("", "assay-osv-*.zip")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = io.Copy(file, http.MaxBytesReader(nil, response.Body, maxExportBytes))
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return b.addExport(file.Name(), count)
}

func (b *indexBuilder) addExport(path string, count *Count) error {
	export, err := zip.OpenReader(path)
	if err != nil {
		return fmt.Errorf("no usable export for %s: %w", count.Ecosystem, err)
	}
	defer export.Close()
	if len(export.File) == 0 {
		return fmt.Errorf("the export for %s is empty", count.Ecosystem)
	}
	for _, file := range export.File {
		if !strings.HasSuffix(file.Name, ".json") {
			continue
		}
		if err := b.addRecord(file, count); err != nil {
			return fmt.Errorf("%s in the export for %s: %w", file.Name, count.Ecosystem, err)
		}
	}
	return nil
}

func (b *indexBuilder) addRecord(file *zip.File, count *Count) error {
	reader, err := file.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	data, err := io.ReadAll(io.LimitReader(reader, maxRecordBytes))
	if err != nil {
		return err
	}
	var r record
	if err := json.Unmarshal(data, &r); err != nil {
		return err
	}
	var tally *int
	for key, a := range r.advisories() {
		if !strings.HasPrefix(key, string(count.Ecosystem)+"/") {
			continue
		}
		if tally = &count.Vulnerabilities; a.Malicious {
			tally = &count.Malicious
		}
		if err := b.add(key, a); err != nil {
			return err
		}
	}
	if tally != nil {
		*tally++
	}
	return nil
}
