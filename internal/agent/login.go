package agent

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"assay/internal/textfile"
)

// login is the file in which a CLI keeps the user's sign-in. A run gets a copy.
type login struct {
	// source is the user's file, and target its path in the state folder.
	source, target string
	// renewal are the endpoints at which its tokens are refreshed.
	renewal []string
	copied  []byte
}

// findLogin returns nil if the user has no such file.
func findLogin(source, target string, renewal ...string) *login {
	if _, err := os.Stat(source); err != nil {
		return nil
	}
	return &login{source: source, target: target, renewal: renewal}
}

// lend copies the login into vault, which only the agent's own processes may
// read, and links to it from the state folder.
func (l *login) lend(vault, state string) (err error) {
	if l.copied, err = os.ReadFile(l.source); err != nil {
		return err
	}
	file, link := filepath.Join(vault, filepath.Base(l.target)), filepath.Join(state, l.target)
	if err := writeFile(file, l.copied); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
		return err
	}
	return os.Symlink(file, link)
}

// takeBack saves tokens that the CLI renewed, since renewing voids the old ones.
// A login that the user changed meanwhile wins.
func (l *login) takeBack(state string) error {
	renewed, err := os.ReadFile(filepath.Join(state, l.target))
	if err != nil || bytes.Equal(renewed, l.copied) || !gjson.ValidBytes(renewed) || len(renewed) < len(l.copied)/2 {
		return nil // gone, unchanged, half written or signed out
	}
	current, err := os.ReadFile(l.source)
	if err != nil || !bytes.Equal(current, l.copied) {
		return nil
	}
	return textfile.Write(l.source, renewed, 0o600)
}
