//go:build linux && !amd64

package sandbox

import "assay/internal/sandbox/seccomp"

func olderHandlers() map[uint32]handler { return nil }
func olderRules() []seccomp.Rule        { return nil }
