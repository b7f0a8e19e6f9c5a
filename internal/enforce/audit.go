package enforce

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/sandbox"
	"assay/internal/store"
)

// auditVersion is the format of the log. Every later release must open it.
const auditVersion = 1

// keptLogs is how many of the logs in the store outlast a new one.
const keptLogs = 20

// header starts each record.
type header struct {
	Version int    `json:"version"`
	Record  string `json:"record"`
	Run     string `json:"run"`
	// SkillPath is the canonical folder of the skill whose hash the record carries.
	SkillPath string `json:"skill_path,omitempty"`
}

// grantRecord opens a run, or marks the activation of a skill in an agent.
type grantRecord struct {
	header
	Skill     string     `json:"skill"`
	Time      time.Time  `json:"time"`
	Command   []string   `json:"command,omitempty"`
	Workspace string     `json:"workspace,omitempty"`
	Policy    string     `json:"policy,omitempty"`
	Requested effect.Set `json:"requested"`
	Granted   effect.Set `json:"granted"`
}

type attemptRecord struct {
	header
	evidence.Attempt
}

type endRecord struct {
	header
	Skill        string `json:"skill"`
	Exit         int    `json:"exit"`
	Milliseconds int64  `json:"ms"`
	Error        string `json:"error,omitempty"`
}

// audit appends JSON Lines to a file. It is safe for concurrent use.
type audit struct {
	path    string
	regular bool
	// failed is told when a record cannot be written.
	failed context.CancelCauseFunc

	mu        sync.Mutex
	file      *os.File
	pending   bytes.Buffer
	timer     *time.Timer
	err       error
	run, main string
	paths     map[string]string
}

func openAudit(path string, s store.Store) (*audit, error) {
	a := &audit{run: strings.ToLower(rand.Text()[:12]), paths: map[string]string{}}
	if path == "" {
		dir := filepath.Join(s.Dir, "audit")
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
		prune(dir)
		path = filepath.Join(dir, time.Now().UTC().Format("20060102-150405")+"-"+a.run+".jsonl")
	} else if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSymlink != 0 && !strings.HasPrefix(path, "/dev/") {
		return nil, fmt.Errorf("%s is a link, which an earlier command could have made; name the file itself", path)
	}
	var err error
	if a.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
		return nil, err
	}
	info, err := a.file.Stat()
	a.path, a.regular = path, err == nil && info.Mode().IsRegular() && !strings.HasPrefix(path, "/dev/")
	return a, nil
}

// prune removes the oldest logs whose runs have ended. One that is left does no harm.
func prune(dir string) {
	logs, _ := filepath.Glob(filepath.Join(dir, "*.jsonl"))
	for _, log := range logs[:max(0, len(logs)-keptLogs)] {
		if info, err := os.Stat(log); err == nil && (hasEnded(log, info.Size()) || time.Since(info.ModTime()) > 30*24*time.Hour) {
			_ = os.Remove(log)
		}
	}
}

func hasEnded(log string, size int64) bool {
	file, err := os.Open(log)
	if err != nil {
		return false
	}
	defer file.Close()
	tail := make([]byte, min(size, 8<<10))
	_, err = file.ReadAt(tail, size-int64(len(tail)))
	return err == nil && bytes.Contains(tail, []byte(`"record":"end"`))
}

func (a *audit) header(record, skill string) header {
	return header{auditVersion, record, a.run, a.paths[skill]}
}

// write holds back routine records for a moment, since a build makes thousands.
func (a *audit) write(record any, urgent bool) {
	const delay, batch = 100 * time.Millisecond, 32 << 10
	_ = json.NewEncoder(&a.pending).Encode(record) // these types always encode
	if urgent || a.pending.Len() >= batch {
		a.flush()
	} else if a.timer == nil {
		a.timer = time.AfterFunc(delay, func() {
			a.mu.Lock()
			defer a.mu.Unlock()
			a.timer = nil
			a.flush()
		})
	}
}

// flush appends whole lines in one call, so that runs can share a file.
func (a *audit) flush() {
	if _, err := a.pending.WriteTo(a.file); err != nil && a.err == nil {
		a.err = fmt.Errorf("cannot write the audit log: %w", err)
		a.failed(a.err)
	}
}

func (a *audit) grant(record string, s *subject, details grantRecord) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.paths[s.hash()] = s.grant.Roots.Skill
	details.header, details.Skill, details.Time = a.header(record, s.hash()), s.hash(), time.Now().UTC()
	details.Requested, details.Granted = append(effect.Set{}, s.grant.Requests()...), append(effect.Set{}, s.grant.Granted()...)
	a.write(details, true)
}

func (a *audit) start(o Options, s *subject) {
	a.main = s.hash()
	a.grant("start", s, grantRecord{Command: o.Command, Workspace: s.grant.Roots.Workspace, Policy: o.Policy.Digest()})
}

func (a *audit) attempt(attempt evidence.Attempt) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.write(attemptRecord{a.header("attempt", attempt.Skill), attempt}, attempt.Outcome == evidence.Denied && !attempt.Runtime)
}

// end closes the log. It returns an error only if the run's own does not say it already.
func (a *audit) end(result sandbox.Result, failure error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	record := endRecord{header: a.header("end", a.main), Skill: a.main, Exit: result.ExitCode, Milliseconds: result.Duration.Milliseconds()}
	if failure != nil {
		record.Exit, record.Error = ExitFailure, failure.Error()
	}
	a.write(record, true)
	if errors.Is(failure, a.err) {
		a.err = nil
	}
	return errors.Join(a.err, a.file.Close())
}

// ExitFailure is the exit code of a run that Assay itself could not carry out.
const ExitFailure = 125
