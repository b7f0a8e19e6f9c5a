package testenv

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

const isolatedVariable = "ASSAY_TEST_ISOLATED"

// WithAgents runs the calling top-level test or benchmark again in a network
// namespace of its own, where only loopback exists. There the environment holds
// just a fresh HOME and a PATH that starts with the pinned agent CLIs, so an
// agent can reach nothing but the servers that the test starts. It reports
// whether the caller is that second run:
//
//	if !testenv.WithAgents(t) {
//		return
//	}
func WithAgents(t testing.TB) bool {
	t.Helper()
	if os.Getenv(isolatedVariable) == t.Name() {
		loopback, err := netlink.LinkByName("lo")
		if err == nil {
			err = netlink.LinkSetUp(loopback)
		}
		Need(t, "a network namespace with loopback", err)
		return true
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, selection(t)...)
	cmd.Env = []string{
		isolatedVariable + "=" + t.Name(), "HOME=" + t.TempDir(), "CI=" + os.Getenv("CI"),
		"PATH=" + agentsPath(t) + ":/usr/bin:/bin",
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET, Pdeathsig: unix.SIGKILL}
	if uid, gid := os.Getuid(), os.Getgid(); uid != 0 {
		cmd.SysProcAttr.Cloneflags |= unix.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		cmd.SysProcAttr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	}
	output, err := cmd.CombinedOutput()
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		t.Fatalf("%v\n%s", err, output)
	}
	Need(t, "network namespaces", err)
	if _, benchmark := t.(*testing.B); benchmark || strings.Contains(string(output), "--- SKIP: "+t.Name()+" ") {
		t.Skipf("%s", output)
	}
	t.Logf("%s", output)
	return false
}

// selection is the flags that run only the caller, and only the subtests that the user chose.
func selection(t testing.TB) []string {
	pattern := func(name string) string {
		exact := "^" + regexp.QuoteMeta(t.Name()) + "$"
		if _, subtests, ok := strings.Cut(flag.Lookup(name).Value.String(), "/"); ok {
			exact += "/" + subtests
		}
		return "-" + name + "=" + exact
	}
	if _, benchmark := t.(*testing.B); benchmark {
		return []string{"-test.v", "-test.run=^$", pattern("test.bench"), "-test.benchtime=" + flag.Lookup("test.benchtime").Value.String()}
	}
	return []string{"-test.v", pattern("test.run"), "-test.timeout=" + flag.Lookup("test.timeout").Value.String()}
}
