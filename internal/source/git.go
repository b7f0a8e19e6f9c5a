package source

import (
	"errors"
	"strings"
)

func isURL(target string) bool { return strings.Contains(target, "://") }

func findInGit(string) ([]Ref, error) { return nil, errors.New("git URLs are not supported yet") }
