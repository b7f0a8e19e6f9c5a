//go:build unix

package source

import "syscall"

// openFlags keep a file that was swapped for a link or a pipe, after it was
// listed, from leading elsewhere or blocking.
const openFlags = syscall.O_NOFOLLOW | syscall.O_NONBLOCK
