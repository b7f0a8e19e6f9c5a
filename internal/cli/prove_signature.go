package cli

import (
	"context"
	"strings"

	"assay/internal/evidence"
	"assay/internal/lock"
	"assay/internal/provenance"
	"assay/internal/skill"
)

// signatureProver checks a signature each time, since that is quick and offline.
type signatureProver struct{ proverSettings }

func (signatureProver) Applies(b *skill.Bundle) bool { return !b.Plugin }

func (signatureProver) Current(b *skill.Bundle, recorded lock.Proof) lock.Proof {
	return lock.Proof{Key: b.Hash, Signer: recorded.Signer}
}

func (p signatureProver) Prove(_ context.Context, b *skill.Bundle, _ lock.Proof, _ bool) (lock.Outcome, error) {
	found, err := provenance.Establish(b, p.policy.Signers, p.store)
	if !found.Verified {
		return lock.Outcome{Verdict: evidence.Fail, Reason: strings.Join(found.Problems, "; ")}, err
	}
	return lock.Outcome{Verdict: evidence.Pass, Proof: p.Current(b, lock.Proof{Signer: found.Signer})}, err
}
