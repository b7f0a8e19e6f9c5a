// Package inside is the sandbox's first process. It builds the namespaces that
// a Plan describes, starts the command confined, and reaps what it leaves. It
// decides nothing and holds no secret.
//
// It takes over during package initialisation, and imports little, so that it
// starts before the rest of the program's libraries have been initialised.
package inside

// Name is the argv[0] that turns the program into the first process. The
// command can see it, so it is what any container might have.
const Name = "init"

// ControlFD carries one Plan and then Orders in, and Reports out, as JSON.
// When it closes, the first process exits, and the kernel kills all the others.
const ControlFD = 3

// MountKind says what appears at a path.
type MountKind uint8

// The kinds of mount.
const (
	ReadOnly MountKind = iota // the host's file or folder
	Writable                  // the same, changeable through the broker
	Overlay                   // the host's folder, with changes kept in memory
	Scratch                   // an empty folder in memory
	Filled                    // a read-only folder that the supervisor fills
	Link                      // a symbolic link to Target
)

// Mount is one entry of the command's file tree.
type Mount struct {
	Kind   MountKind
	Path   string
	Target string `json:",omitempty"`
}

// Plan is everything that the first process needs.
type Plan struct {
	// Mounts is ordered so that a folder comes before what lies in it.
	Mounts []Mount
	// Executable lists the files and trees that Landlock lets run.
	Executable  []string
	LandlockABI int
	// Filter is the seccomp program, as the kernel takes it.
	Filter []byte

	Program string
	// Args and Env are bytes, because JSON would alter text that is not UTF-8.
	Args, Env [][]byte
	Dir       string
	Disk      int64
	Processes int
}

// Handles are descriptors of the first process, for the supervisor to copy.
type Handles struct {
	Root, Notifications int
	// Storage holds the memory behind mount number N in the folder "N". An
	// overlay keeps its changes in "N/upper".
	Storage  int
	TCP, DNS int
	// Taps are raw sockets for UDP and ICMP, over IPv4 and then IPv6.
	Taps []int
}

// Report is a message from the first process. One field is set.
type Report struct {
	Failure *Failure `json:",omitempty"`
	Ready   *Handles `json:",omitempty"`
	// NotStarted is the errno of the command's exec.
	NotStarted int `json:",omitempty"`
	// Ended is the command's wait status.
	Ended *uint32 `json:",omitempty"`
	// Socket answers an order for one, and is negative if there is none.
	Socket int `json:",omitempty"`
	// Empty says that no other process is left.
	Empty bool `json:",omitempty"`
}

// Failure is a step of the set-up that the kernel refused.
type Failure struct {
	Step    Step
	Message string
	Errno   int
}

// Step is a part of the set-up.
type Step string

// The steps, worded to follow "cannot".
const (
	StepPrivileges Step = "use the new user namespace"
	StepMount      Step = "mount the sandbox's files"
	StepOverlay    Step = "mount a throwaway copy of the workspace"
	StepProc       Step = "mount /proc"
	StepNetwork    Step = "set up the sandbox's network"
	StepLandlock   Step = "apply Landlock"
	StepSeccomp    Step = "install the seccomp filter"
)

// Order is a message from the supervisor.
type Order struct {
	Start bool `json:",omitempty"`
	// Forward is a signal that the supervisor received, for the command.
	Forward int `json:",omitempty"`
	// Socket asks for a new TCP socket of this address family.
	Socket int `json:",omitempty"`
	// Close is such a socket that the supervisor has copied.
	Close int `json:",omitempty"`
	// Group is a signal for the processes that share the supervisor's process group.
	Group int `json:",omitempty"`
}
