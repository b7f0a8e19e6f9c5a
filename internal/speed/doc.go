// Package speed holds the benchmarks that set the built program against
// sha256sum and git, so that their results compare across machines.
package speed
