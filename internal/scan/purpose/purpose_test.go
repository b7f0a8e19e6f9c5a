package purpose

import (
	"fmt"
	"testing"
)

func TestMentionsAgreesBeforeAndAfterIndexing(t *testing.T) {
	for _, earlier := range []int{0, 2 * searchesBeforeIndex} {
		p := Of("tidy", "Formats tables.", "Uses Tablify at api.tablify.dev. Ask Tablify for a key. 删除草稿")
		for i := range earlier {
			p.Mentions(fmt.Sprint("host", i))
		}
		for stem, want := range map[string]bool{"tablify": true, "api.tablify.dev": true, "lify": false, "草稿": true, "": false} {
			if got := p.Mentions(stem); got != want {
				t.Errorf("after %d searches, Mentions(%q) = %v", earlier, stem, got)
			}
		}
		if !p.Discusses("get.tablify.dev") || p.Discusses("get.other.dev") {
			t.Errorf("after %d searches, Discusses is wrong", earlier)
		}
	}
}
