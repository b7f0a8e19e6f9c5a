package effect

import (
	"slices"
	"testing"
)

func TestIndexAgreesWithTryingEveryPattern(t *testing.T) {
	var all Set
	parts := []string{"", "/a", "/b", "/*", "/**", "/a*", "/{a,b}", "/{a/b,b}", "/[ab]", "/"}
	for _, root := range []string{Workspace, Home, "", "/a", "*", "a"} {
		for _, first := range parts {
			for _, second := range parts {
				all = append(all, Effect{Write, root + first + second}, Effect{Delete, root + first + second})
			}
		}
	}
	for _, object := range []string{"*", "*:*", "*:443", "a.org:443", "a.org:*", "*.org:443", "a.*:443", "b.a.org:80", "A_KEY", "A_*", "git"} {
		all = append(all, Effect{Connect, object}, Effect{Listen, object}, Effect{Secret, object}, Effect{Spawn, object})
	}
	all = all.Sorted()
	index := NewIndex(all)
	for _, e := range all {
		want := slices.DeleteFunc(slices.Clone(all), func(pattern Effect) bool { return !pattern.Covers(e) })
		if got := Set(slices.SortedFunc(index.Covering(e), Compare)); !slices.Equal(got, want) {
			t.Fatalf("%s: got %v, want %v", e, got, want)
		}
	}
}
