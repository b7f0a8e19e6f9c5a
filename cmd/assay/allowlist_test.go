package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestAllowlist(t *testing.T) { runScripts(t, "allowlist", testscript.Params{}) }

func TestPermissions(t *testing.T) { runScripts(t, "permissions", testscript.Params{}) }
