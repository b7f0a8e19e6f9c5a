package cli

import (
	"github.com/spf13/cobra"

	"assay/internal/policy"
)

// policyLoader reads the operator's policy, narrowed by the one in a workspace ("" for none).
type policyLoader func(workspace string) (*policy.Policy, error)

// policyFlag adds --policy.
func policyFlag(cmd *cobra.Command) policyLoader {
	file := cmd.Flags().String("policy", "", "the operator's policy `file` (default: policy.yaml in your configuration folder)")
	return func(workspace string) (*policy.Policy, error) { return policy.Load(*file, workspace) }
}
