package evidence

import "time"

// Provenance says who shipped a skill. It never improves a status.
type Provenance struct {
	Verified bool      `json:"verified"`
	Time     time.Time `json:"time"`
	// Format names the kind of signature, or is empty if there is none.
	Format string `json:"format,omitempty"`
	Signer string `json:"signer,omitempty"`
	// Problems say why the skill is not verified.
	Problems []string `json:"problems,omitempty"`
}
