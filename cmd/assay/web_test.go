package main

import (
	"net"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"assay/internal/testenv"
)

func TestWeb(t *testing.T) {
	testenv.Program(t, "curl")
	runScripts(t, "web", testscript.Params{Cmds: checkCommands(), Setup: func(env *testscript.Env) error {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		env.Setenv("ADDRESS", free.Addr().String())
		return free.Close()
	}})
}
