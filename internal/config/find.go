package config

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// Names lists what a configuration file may be called, the preferred name first.
var Names = []string{"assay.yaml", "assay.yml", "tripwire.yaml", "tripwire.yml"}

const maxBytes = 1 << 20

// Find returns the settings for the skill in dir: the nearest file from there
// up to the repository's root. An empty dir, which is what a downloaded skill
// has, gives the defaults. So does an error.
func Find(dir string) (Config, error) { return new(Finder).Find(dir) }

// Finder is Find for many skills: it looks into each shared folder once. The
// zero value is ready, and safe for concurrent use.
type Finder struct{ parents sync.Map }

// Find is like the function of that name.
func (f *Finder) Find(dir string) (Config, error) {
	if dir == "" {
		return Default(), nil
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Default(), err
	}
	for _, name := range Names {
		file := filepath.Join(dir, name)
		info, err := os.Stat(file)
		if err != nil {
			continue
		}
		if !info.Mode().IsRegular() || info.Size() > maxBytes {
			return Default(), fmt.Errorf("%s must be a regular file of at most 1 MiB", file)
		}
		data, err := os.ReadFile(file)
		if err != nil {
			return Default(), err
		}
		return Parse(file, data)
	}
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || filepath.Dir(dir) == dir {
		return Default(), nil
	}
	parent := filepath.Dir(dir)
	find, _ := f.parents.LoadOrStore(parent, sync.OnceValues(func() (Config, error) { return f.Find(parent) }))
	return find.(func() (Config, error))()
}
