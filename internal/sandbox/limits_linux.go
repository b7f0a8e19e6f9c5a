package sandbox

import (
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"assay/internal/sandbox/inside"
)

// watchInterval is how often the limits are checked. Control groups would be
// exact, but an ordinary user often has none to spare.
const watchInterval = 20 * time.Millisecond

// usage counts the command's processes, and the memory that no file backs.
func (r *run) usage() (processes int, bytes int64) {
	proc := ownFD(r.root) + "/proc/"
	entries, _ := os.ReadDir(proc) // once the sandbox has gone there is nothing to count
	threads := 0
	for _, entry := range entries {
		if pid, _ := strconv.Atoi(entry.Name()); pid <= 1 {
			continue
		}
		status, _ := os.ReadFile(proc + entry.Name() + "/status")
		number := func(key string) int {
			n, _ := strconv.Atoi(statusField(string(status), key)[0])
			return n
		}
		processes, threads = processes+1, threads+number("Threads")
		bytes += int64(number("RssAnon")+number("RssShmem")) << 10
	}
	return max(processes, threads/inside.ThreadsPerProcess), bytes
}

func (r *run) checkLimits() {
	limits := r.spec.Limits
	switch processes, bytes := r.usage(); {
	case limits.Processes > 0 && processes > limits.Processes:
		r.exceed(ProcessLimit)
	case limits.Memory > 0 && bytes > limits.Memory:
		r.exceed(MemoryLimit)
	}
	r.checkDisk()
}

func (r *run) checkDisk() {
	var space unix.Statfs_t
	if r.spec.Limits.Disk > 0 && unix.Fstatfs(r.storage, &space) == nil && (space.Bavail == 0 || space.Ffree == 0) {
		r.exceed(DiskLimit)
	}
}
