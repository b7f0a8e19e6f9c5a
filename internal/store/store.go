// Package store keeps evidence in the user's state folder, where a skill
// cannot ship its own.
package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"assay/internal/evidence"
	"assay/internal/textfile"
)

// Version is the format of a stored record. Every later release must open it.
const Version = 1

// Store is a state folder.
type Store struct{ Dir string }

// Open returns the user's store. Nothing is created until something is put.
func Open() (Store, error) {
	if dir := os.Getenv("ASSAY_HOME"); dir != "" {
		return Store{dir}, nil
	}
	if dir := os.Getenv("XDG_STATE_HOME"); dir != "" {
		return Store{filepath.Join(dir, "assay")}, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return Store{}, fmt.Errorf("no folder for evidence; set ASSAY_HOME: %w", err)
	}
	return Store{filepath.Join(home, ".local", "state", "assay")}, nil
}

// Shelf names the records of one type that are kept for each bundle hash.
type Shelf[T any] string

// The shelves that a check reads. A producer may declare others for its own use.
const (
	Trials      Shelf[evidence.Trial]      = "trial"
	Activations Shelf[evidence.Activation] = "activation"
	Uplifts     Shelf[evidence.Uplift]     = "uplift"
	Reviews     Shelf[evidence.Review]     = "review"
	Provenances Shelf[evidence.Provenance] = "provenance"
	// Attempts holds what runs under a grant have tried.
	Attempts Shelf[[]evidence.Attempt] = "attempts"
)

type envelope[T any] struct {
	Version int    `json:"version"`
	Skill   string `json:"skill"`
	Key     string `json:"key"`
	Record  T      `json:"record"`
}

// Has reports whether anything is stored for a hash, in one system call.
func (s Store) Has(hash string) bool {
	_, err := os.Stat(s.folder(hash))
	return !errors.Is(err, fs.ErrNotExist)
}

func (s Store) folder(hash string) string {
	return filepath.Join(s.Dir, "evidence", filepath.Base(strings.TrimPrefix(hash, "sha256:")))
}

func (shelf Shelf[T]) path(s Store, hash, key string) string {
	name := sha256.Sum256([]byte(key))
	return filepath.Join(s.folder(hash), string(shelf), hex.EncodeToString(name[:16])+".json")
}

// Put stores a record, replacing the one with the same key.
func (shelf Shelf[T]) Put(s Store, hash, key string, record T) error {
	data, err := json.Marshal(envelope[T]{Version, hash, key, record})
	if err != nil {
		return err
	}
	return textfile.Write(shelf.path(s, hash, key), data, 0o600)
}

// Get returns the record with a key, if there is one.
func (shelf Shelf[T]) Get(s Store, hash, key string) (record T, found bool, err error) {
	record, err = read[T](shelf.path(s, hash, key))
	if errors.Is(err, fs.ErrNotExist) {
		return record, false, nil
	}
	return record, err == nil, err
}

// All returns every record for a hash, in a stable order.
func (shelf Shelf[T]) All(s Store, hash string) ([]T, error) {
	dir := filepath.Join(s.folder(hash), string(shelf))
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var records []T
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue // a write that is under way, or was killed
		}
		record, err := read[T](filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

func read[T any](path string) (T, error) {
	var stored envelope[T]
	data, err := os.ReadFile(path)
	if err != nil {
		return stored.Record, err
	}
	err = json.Unmarshal(data, &stored)
	if stored.Version > Version {
		return stored.Record, fmt.Errorf("%s was written by a newer Assay (format %d); upgrade to read it", path, stored.Version)
	}
	if err == nil && stored.Version == 0 {
		err = errors.New("it has no format version")
	}
	if err != nil {
		return stored.Record, fmt.Errorf("stored evidence %s is damaged; delete it and run the command that made it again: %w", path, err)
	}
	return stored.Record, nil
}
