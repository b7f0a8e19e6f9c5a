// Package seccomp builds a system call filter, and answers the calls that it
// hands to a supervisor.
package seccomp

import (
	"encoding/binary"
	"runtime"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// Action is what the kernel does with a call.
type Action uint32

// The actions, besides Fail.
const (
	Allow  Action = unix.SECCOMP_RET_ALLOW
	Notify Action = unix.SECCOMP_RET_USER_NOTIF
	kill   Action = unix.SECCOMP_RET_KILL_PROCESS
)

// Fail makes the call return an error.
func Fail(errno unix.Errno) Action { return unix.SECCOMP_RET_ERRNO | Action(errno) }

// Rule applies an action to a call. The first rule that fits wins, and a call
// with none is allowed.
type Rule struct {
	Call   uint32
	If     *Condition
	Action Action
}

// Condition tests the low 32 bits of an argument, which are all that the
// kernel reads of an int.
type Condition struct {
	argument int
	test     bpf.JumpTest
	value    uint32
}

// Equals holds if an argument has a value.
func Equals(argument int, value uint32) *Condition { return &Condition{argument, bpf.JumpEqual, value} }

// HasAny holds if an argument has any of the bits.
func HasAny(argument int, bits uint32) *Condition { return &Condition{argument, bpf.JumpBitsSet, bits} }

// newest is the last call that the rules were written for. Later ones, such as
// setxattrat, fail as they would on an older kernel.
const newest = unix.SYS_MSEAL

// Compile returns the program as the kernel takes it. It kills a process that
// uses another ABI, whose calls have other numbers.
func Compile(rules []Rule) ([]byte, error) {
	const numberAt, archAt, argumentsAt, x32 = 0, 4, 16, 0x40000000
	arch := uint32(unix.AUDIT_ARCH_X86_64)
	if runtime.GOARCH == "arm64" {
		arch = unix.AUDIT_ARCH_AARCH64
	}
	load := func(offset int) bpf.Instruction { return bpf.LoadAbsolute{Off: uint32(offset), Size: 4} }
	program := []bpf.Instruction{load(archAt)}
	when := func(test bpf.JumpTest, value uint32, action Action) {
		program = append(program, bpf.JumpIf{Cond: test, Val: value, SkipFalse: 1}, bpf.RetConstant{Val: uint32(action)})
	}
	when(bpf.JumpNotEqual, arch, kill)
	program = append(program, load(numberAt))
	when(bpf.JumpBitsSet, x32, kill)
	when(bpf.JumpGreaterThan, newest, Fail(unix.ENOSYS))
	for _, rule := range rules {
		if rule.If == nil {
			when(bpf.JumpEqual, rule.Call, rule.Action)
			continue
		}
		program = append(program, bpf.JumpIf{Cond: bpf.JumpEqual, Val: rule.Call, SkipFalse: 4}, load(argumentsAt+8*rule.If.argument))
		when(rule.If.test, rule.If.value, rule.Action)
		program = append(program, load(numberAt))
	}
	raw, err := bpf.Assemble(append(program, bpf.RetConstant{Val: uint32(Allow)}))
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.NativeEndian, raw)
}
