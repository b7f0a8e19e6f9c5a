// Release builds the archives of one version, and their checksums. From the checkout:
//
//	go run ./tools/release v1.2.3
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"golang.org/x/mod/semver"

	"assay/internal/textfile"
)

const allPlatforms = "darwin/amd64,darwin/arm64,linux/amd64,linux/arm64,windows/amd64,windows/arm64"

func main() {
	out := flag.String("out", "dist", "the `folder` for the archives")
	platforms := flag.String("platforms", allPlatforms, "the `list` of systems to build for")
	flag.Parse()
	if flag.NArg() != 1 || !semver.IsValid(flag.Arg(0)) {
		fmt.Fprintln(os.Stderr, "usage: go run ./tools/release [-out FOLDER] [-platforms OS/ARCH,...] v1.2.3")
		os.Exit(2)
	}
	if err := release(flag.Arg(0), *out, strings.Split(*platforms, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version, out string, platforms []string) error {
	var checksums strings.Builder
	for _, platform := range platforms {
		system, arch, _ := strings.Cut(platform, "/")
		if system == "" || arch == "" {
			return fmt.Errorf("%q is not a platform such as linux/amd64", platform)
		}
		files, err := contents(target{system, arch}, version)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		name, data, err := pack(fmt.Sprintf("assay_%s_%s_%s", version, system, arch), system == "windows", files)
		if err != nil {
			return err
		}
		if err := textfile.Write(filepath.Join(out, name), data, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(data), name)
		fmt.Println(filepath.Join(out, name))
	}
	return textfile.Write(filepath.Join(out, "SHA256SUMS"), []byte(checksums.String()), 0o644)
}

type target struct{ system, arch string }

func (t target) goCommand(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.system, "GOARCH="+t.arch), os.Stderr
	out, err := cmd.Output()
	return string(out), err
}

// contents returns the program, the manual and the licences.
func contents(t target, version string) (fstest.MapFS, error) {
	scratch, err := os.MkdirTemp("", "assay-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if _, err := t.goCommand("build", "-trimpath", "-ldflags=-s -X assay/internal/cli.release="+version, "-o", scratch, "./cmd/assay"); err != nil {
		return nil, err
	}
	files := fstest.MapFS{}
	if err := add(files, "", scratch, 0o755, "assay*"); err != nil {
		return nil, err
	}
	if err := add(files, "", ".", 0o644, "LICENSE", "README.md", "CHANGELOG.md", "docs/*.md"); err != nil {
		return nil, err
	}
	return files, addLicences(files, t)
}

// add copies the files in dir that match the globs, under a prefix.
func add(files fstest.MapFS, prefix, dir string, mode fs.FileMode, globs ...string) error {
	for _, glob := range globs {
		names, err := fs.Glob(os.DirFS(dir), glob)
		if err != nil {
			return err
		}
		for _, name := range names {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.IsDir() {
				continue
			}
			data, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				return err
			}
			files[prefix+name] = &fstest.MapFile{Data: data, Mode: mode}
		}
	}
	return nil
}

// addLicences covers each module that is linked in, as most of their licences ask.
func addLicences(files fstest.MapFS, t target) error {
	listing, err := t.goCommand("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{else}}go {{.Root}}{{end}}", "./cmd/assay")
	modules := map[string]string{}
	for line := range strings.Lines(listing) {
		if module, dir, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			modules[module] = dir
		}
	}
	for _, module := range slices.Sorted(maps.Keys(modules)) {
		before := len(files)
		err = errors.Join(err, add(files, "licenses/"+module+"/", modules[module], 0o644, "[Ll][Ii][Cc][Ee][Nn]*", "COPYING*", "NOTICE*"))
		if len(files) == before {
			fmt.Fprintln(os.Stderr, "release: found no licence file in", module)
		}
	}
	return err
}
