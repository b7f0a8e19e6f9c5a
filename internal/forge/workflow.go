package forge

import (
	"embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// The workflows that Workflow knows.
const (
	PullRequestWorkflow = "assay.yml"
	DriftWorkflow       = "assay-drift.yml"
)

//go:embed workflows
var workflows embed.FS

// Workflow returns a GitHub workflow that runs the Action at an address on the skills in a folder.
func Workflow(name, action, folder string) ([]byte, error) {
	if !regexp.MustCompile(`^(\w[\w.-]*(/[\w.-]+)+@[\w./+-]+|\./[\w./-]*)$`).MatchString(action) {
		return nil, fmt.Errorf("%q is not the address of an Action; give OWNER/REPO@REF, or ./FOLDER for a copy in this repository", action)
	}
	if strings.Contains(folder, "${{") {
		return nil, fmt.Errorf("GitHub would take the folder's name, %s, for an expression", folder)
	}
	text, err := workflows.ReadFile("workflows/" + name)
	return []byte(strings.NewReplacer("uses: ACTION", "uses: "+action, "FOLDER", strconv.Quote(folder)).Replace(string(text))), err
}
