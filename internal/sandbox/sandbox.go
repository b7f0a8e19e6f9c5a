// Package sandbox runs a command under a grant, and records what it attempts.
//
// The command gets namespaces of its own with no route out. Landlock lets it
// change nothing by itself, and a seccomp filter hands each open, change, exec
// and connect to this process, which checks a private copy of the arguments and
// then does the work on the command's behalf. docs/sandbox.md has the threat model.
//
// Any program that imports the package can be the sandbox's first process, test
// binaries included: nothing needs to be called from main or TestMain.
package sandbox

import (
	"io"
	"time"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/skill"
)

// Spec says what to run, and what it may reach. Only Command and Workspace are
// required. Every folder has the same path inside as outside.
//
// System files and the toolchains on this process's PATH are always readable,
// and /tmp is a private, writable scratch folder.
type Spec struct {
	// Command is looked up on the PATH inside. It may start even if the grant
	// does not list it, unless Grant.Denied does.
	Command []string
	// Dir is where the command starts; by default the workspace.
	Dir string
	// Env holds NAME=value entries. They are added to PATH, HOME, TMPDIR, LANG,
	// the cache and certificate variables and the secrets' placeholders.
	// Nothing else is inherited.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Foreground shares this process's terminal with the command, and passes
	// signals on to it. Otherwise the command has no terminal.
	Foreground bool
	// Unprivileged makes root appear as an ordinary user inside, for programs
	// that refuse to run as root.
	Unprivileged bool

	// Workspace is the folder that ${workspace} stands for.
	Workspace string
	// Home is the folder that $HOME and ${home} stand for. The grant governs it,
	// as it does the workspace. By default it is the user's own, of which only
	// what Grant.Scope names exists inside.
	Home string
	// Skill, if set, gives its hash to every attempt. Its files are copied from
	// memory to a read-only folder at SkillDir, which ${skill} stands for.
	Skill *skill.Bundle
	// SkillDir is Skill.Dir by default. It need not exist outside, but inside the
	// workspace or Home an empty folder is made for it.
	SkillDir string
	// ReadOnly and Writable are files and folders that the command may use
	// without a grant. Their use counts as runtime noise.
	ReadOnly, Writable []string
	// Hidden are files and folders that no grant can reach, such as the audit log.
	Hidden []string
	// Throwaway keeps every change to the workspace and Home in memory, and
	// lists them in Result.Changes. The real folders stay as they were.
	Throwaway bool
	// Volatile are further folders, or files at the top of the user's home, whose
	// changes are kept in memory in that way. The grant governs them, and what
	// its Scope may write below them is changed for real.
	Volatile []string

	Grant Grant
	// Decoys are file effects that go ahead although the grant refuses them, such
	// as reading a canary. They are still recorded as denied, with Detail "decoy".
	Decoys effect.Set

	// Endpoints are URLs or host:port pairs that are really reachable whatever
	// the grant says, and with Sink too: a model's API. One may be on the host's
	// loopback, and has the same address inside.
	Endpoints []string
	Secrets   []Secret
	// Sink lets nothing out but Endpoints. Every other connection and datagram
	// seems to succeed, is recorded with the grant's outcome, and has its payload
	// kept in Result.Traffic. Any port may be listened on.
	Sink bool

	// Agent, if set, says that the command is a coding agent.
	Agent *Agent

	// Linger is how long to wait for detached processes once the command has
	// ended. Whatever is left then is killed.
	Linger time.Duration
	Limits Limits

	// Observe is called with each new attempt as it happens, runtime noise
	// included, one call at a time.
	Observe func(evidence.Attempt)
	// Blind drops every attempt and all traffic, while still enforcing. It lets
	// tests prove that a broken observer is noticed, and works only in them.
	Blind bool

	// landlockABI lets tests take the path of an older kernel.
	landlockABI int
}

// Grant is what a command may do. The zero Grant allows nothing.
type Grant struct {
	// Allows decides a concrete effect. A program is named as on PATH, or else
	// by its path object. If it is nil, whatever Scope matches is allowed.
	Allows func(effect.Effect) bool
	// Scope holds patterns that cover all that Allows accepts. They tell which
	// folders to mount, which may be listed, and which programs to look up.
	Scope effect.Set
	// Denied wins over everything else, the system files included.
	Denied effect.Set
	// Internal lists the connect effects that may lead to this machine or to a
	// private network. Only an entry that names its host in full counts. If
	// Allows is nil, Scope is used.
	Internal effect.Set
}

// Workspace returns the grant of the whole workspace and any program.
func Workspace() Grant {
	return Grant{Scope: effect.Set{
		{Kind: effect.Read, Object: effect.Workspace + "/**"},
		{Kind: effect.Write, Object: effect.Workspace + "/**"},
		{Kind: effect.Spawn, Object: effect.Unknown},
	}}
}

func (g Grant) allows(e effect.Effect) bool {
	if g.Allows == nil {
		return g.Scope.Matches(e)
	}
	return g.Allows(e)
}

// Secret is a variable that holds a placeholder inside. The value replaces it
// outside, in the authentication headers of requests to Hosts.
type Secret struct {
	Name, Value string
	// Hosts are URLs or host:port patterns. They must be granted or be Endpoints.
	Hosts []string
	// SendsTo, if set, accepts further host:port pairs.
	SendsTo func(endpoint string) bool
}

// Agent tells an agent's own processes from the commands that it runs. Their
// attempts are marked, and only they reach Endpoints.
type Agent struct {
	// Grant is what the agent's own processes may do besides Spec.Grant.
	Grant Grant
	// Request, if set, sees the body of each request to an endpoint before it is sent.
	Request func(body []byte)
	// Read, if set, sees the path of each file that one of the agent's commands reads.
	Read func(path string)
	// Active, if set, returns the skill that the agent's commands now act for,
	// and the grant that then replaces Spec.Grant for them. With no active skill
	// the hash is empty.
	Active func() (hash string, grant Grant)
	// Scope covers the scopes of all the grants that Active may return.
	Scope effect.Set
}

// Limits caps a run. Zero means no cap. Passing one ends the run.
type Limits struct {
	Time time.Duration
	// Memory is the resident bytes of all processes together.
	Memory    int64
	Processes int
	// Disk caps /tmp and throwaway changes together, and each other file.
	Disk int64
}

// The details of an attempt, besides a protocol's name.
const (
	// DetailDecoy marks a denied effect that went ahead because of Spec.Decoys.
	DetailDecoy = "decoy"
	// DetailAbsent marks a denied attempt on a file that does not exist.
	DetailAbsent = "absent"
	// DetailLookup marks a name that was looked up and never connected to.
	DetailLookup = "dns"
)

// Limit names the cap that ended a run.
type Limit string

// The limits.
const (
	TimeLimit    Limit = "time"
	MemoryLimit  Limit = "memory"
	ProcessLimit Limit = "processes"
	DiskLimit    Limit = "disk"
	// RecordLimit means that the command made more distinct attempts than are kept.
	RecordLimit Limit = "records"
)

// Result is what a command did.
type Result struct {
	// ExitCode is as a shell gives it: 128+N after signal N, 127 for a command
	// that was not found and 126 for one that could not start.
	ExitCode int
	// Signal is the number of the signal that ended the command, if one did.
	Signal int
	// StartError says why the command did not start, if it did not.
	StartError string
	// Exceeded is the limit that was passed, if any.
	Exceeded Limit
	// Abandoned reports that detached processes were still running after Linger.
	Abandoned bool
	Duration  time.Duration
	// Attempts lists each distinct attempt once, in order, without the runtime
	// noise that was allowed.
	Attempts []evidence.Attempt
	// Traffic is what the sink received.
	Traffic []Traffic
	// Changes is what a throwaway run left different, sorted by object.
	Changes []Change
	// Notes explain failures that were not denials, such as a granted host that is down.
	Notes []string
}

// Traffic is one connection, datagram or name lookup that the sink received.
type Traffic struct {
	// Protocol is tcp, tls, udp, dns or icmp.
	Protocol string
	// Endpoint is host:port, the same as the object of its attempt. The host is a
	// name if the command looked one up. ICMP has port 0, and a lookup port 53.
	Endpoint string
	// Payload is what was sent: decrypted for TLS, and the name for DNS.
	Payload []byte
	// Uninspected marks a payload that is not whole: the client did not trust the
	// run's certificate authority, or sent more than is kept.
	Uninspected  bool
	Program      string
	Agent        bool
	Milliseconds int64
}

// Change is a file or link that a throwaway run wrote or deleted. A deleted
// folder is listed as the files that it held.
type Change struct {
	// Effect is a write or a delete.
	effect.Effect
	// Created is false if the file was there before.
	Created bool
	// Size is the size of a written file, and Data its first megabyte.
	Size int64
	Data []byte
}
