package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"assay/internal/sandbox"
	"assay/internal/textfile"
)

// session is what an adapter knows of a run.
type session struct {
	mode  Mode
	model string
	// state is the folder for the CLI's settings, caches and transcripts.
	state     string
	sandboxed bool
}

// launch is how to start a CLI.
type launch struct {
	args []string
	// env holds NAME=value entries, and no secret.
	env []string
	// files are written to the state folder, by relative path.
	files map[string]string
	model string
	// endpoints are the model's API.
	endpoints []string
	// keys are only ever sent to endpoints.
	keys []sandbox.Secret
	// login is used if there is no key.
	login *login
	// programs are the ones that a probe may start.
	programs []string
	// keychain says that the login is tied to the user's own home folder.
	keychain bool
}

// addKey passes a variable on as a secret, if it has a value.
func (l *launch) addKey(name, value string) {
	if value != "" {
		l.keys = append(l.keys, sandbox.Secret{Name: name, Value: value})
	}
}

func (l *launch) checkEndpoints() error {
	for _, endpoint := range l.endpoints {
		address, err := url.Parse(endpoint)
		if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
			return fmt.Errorf("the model's endpoint must be an http or https address, not %q", endpoint)
		}
	}
	return nil
}

// userDir is the folder that a variable names, or else one in the user's home.
func userDir(variable, fallback string) string {
	home, _ := os.UserHomeDir() // without one, no settings are found
	return cmp.Or(os.Getenv(variable), filepath.Join(cmp.Or(home, os.DevNull), fallback))
}

// userJSON reads an agent's own settings. Missing or broken ones read as empty.
func userJSON(path ...string) gjson.Result {
	data, _ := os.ReadFile(filepath.Join(path...))
	return parseSettings(textfile.Decode(data))
}

func parseSettings(text string) gjson.Result {
	data, err := hujson.Standardize([]byte(text))
	if err != nil {
		return gjson.Result{}
	}
	return gjson.ParseBytes(data)
}

// quote makes a string literal of JSON, which is also one of TOML.
func quote(text string) string {
	data, _ := json.Marshal(text) // a string always encodes
	return string(data)
}
