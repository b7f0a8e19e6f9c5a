package policy

import (
	"math/rand/v2"
	"strings"
	"testing"

	"assay/internal/effect"
)

// TestNormalEndpoints holds that an entry means the same once written back, and gains no wildcard.
func TestNormalEndpoints(t *testing.T) {
	pieces := []string{".", "*", "*.", "a", "B", ":", "[", "]", "::1", "-", "0"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var object string
		for range random.IntN(5) {
			object += pieces[random.IntN(len(pieces))]
		}
		object += ":80"
		once, err := Normal(effect.Effect{Kind: effect.Connect, Object: object})
		if err != nil {
			continue
		}
		if twice, err := Normal(once); err != nil || twice != once || strings.Count(once.Object, "*") > strings.Count(object, "*") {
			t.Fatalf("%q became %q, and then %q (%v)", object, once.Object, twice.Object, err)
		}
	}
}
