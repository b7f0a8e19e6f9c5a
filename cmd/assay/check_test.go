package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"assay/internal/evidence"
)

func TestCheck(t *testing.T) { runScripts(t, "check", testscript.Params{Cmds: checkCommands()}) }
func TestLint(t *testing.T)  { runScripts(t, "lint", testscript.Params{Cmds: checkCommands()}) }

func checkCommands() scriptCommands {
	return scriptCommands{"pack": packFolder, "resave": resaveFile, "hashof": hashOfReport, "validsarif": validSARIF}
}

// packFolder makes a zip, or else a gzipped tar: pack ARCHIVE FOLDER.
func packFolder(ts *testscript.TestScript, _ bool, args []string) {
	var data bytes.Buffer
	if files := os.DirFS(ts.MkAbs(args[1])); strings.HasSuffix(args[0], ".tar.gz") {
		compressor := gzip.NewWriter(&data)
		archive := tar.NewWriter(compressor)
		ts.Check(archive.AddFS(files))
		ts.Check(archive.Close())
		ts.Check(compressor.Close())
	} else {
		archive := zip.NewWriter(&data)
		ts.Check(archive.AddFS(files))
		ts.Check(archive.Close())
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data.Bytes(), 0o644))
}

// resaveFile saves a file as a Windows editor would: resave bom|utf16 FILE.
func resaveFile(ts *testscript.TestScript, _ bool, args []string) {
	encoding := unicode.UTF8BOM
	if args[0] == "utf16" {
		encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	}
	text, err := encoding.NewEncoder().String(strings.ReplaceAll(ts.ReadFile(args[1]), "\n", "\r\n"))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(text), 0o644))
}

// hashOfReport sets a variable to the hash of the first skill in the last output.
func hashOfReport(ts *testscript.TestScript, _ bool, args []string) {
	var report evidence.Report
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &report))
	ts.Setenv(args[0], strings.TrimPrefix(report.Skills[0].Hash, "sha256:"))
}

// validSARIF holds the last output to the 2.1.0 schema.
func validSARIF(ts *testscript.TestScript, _ bool, _ []string) {
	report, err := sarif.FromString(ts.ReadFile("stdout"))
	ts.Check(err)
	// The library validates its own encoding, in which absent fields turn up empty.
	run := report.Runs[0]
	run.Language, run.Tool.Driver.Language, run.NewlineSequences = "en", "en", []string{"\n"}
	ts.Check(report.Validate())
}
