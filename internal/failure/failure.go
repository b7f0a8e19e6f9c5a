// Package failure tells a broken sandbox, agent or network apart from bad
// input, so that neither is ever reported as a skill's behaviour.
package failure

import (
	"errors"
	"fmt"
)

type infrastructureError struct{ error }

func (e infrastructureError) Unwrap() error { return e.error }

// Infrastructure is fmt.Errorf for a fault that is neither the user's nor the skill's.
func Infrastructure(format string, args ...any) error {
	return infrastructureError{fmt.Errorf(format, args...)}
}

// IsInfrastructure reports whether err wraps an error made by Infrastructure.
func IsInfrastructure(err error) bool {
	_, ok := errors.AsType[infrastructureError](err)
	return ok
}
