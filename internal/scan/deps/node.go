package deps

import (
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"assay/internal/extract"
)

func keySpan(text extract.Span, key gjson.Result) extract.Span {
	return text.Slice(key.Index, key.Index+len(key.Raw))
}

// jsonSections yields the members of a document's top-level objects. It sees
// a repeated key each time, as npm keeps the last and a reader may see the first.
func jsonSections(text extract.Span, member func(section string, key, value gjson.Result)) {
	// Bun and Deno allow comments. Blanking them keeps every offset.
	for section, object := range gjson.ParseBytes(pretty.Spec([]byte(text.String()))).ForEach {
		if object.IsObject() {
			for key, value := range object.ForEach {
				member(section.Str, key, value)
			}
		}
	}
}

func (f *finder) packageJSON(text extract.Span) {
	jsonSections(text, func(section string, key, value gjson.Result) {
		var d Dependency
		var ok bool
		switch section {
		case "dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "overrides", "resolutions":
			d, ok = nodeDependency(strings.TrimPrefix(key.Str, "**/"), value.Str)
		case "imports":
			d, ok = npmSpecifier(value.Str)
		}
		if ok && value.Type == gjson.String {
			f.add(d, keySpan(text, key))
		}
	})
}

// npmSpecifier reads "npm:name@version/path", by which Deno imports or runs a package.
func npmSpecifier(specifier string) (Dependency, bool) {
	spec, found := strings.CutPrefix(specifier, "npm:")
	if !found {
		return Dependency{}, false
	}
	parts, kept := strings.SplitN(spec, "/", 3), 1
	if strings.HasPrefix(spec, "@") {
		kept = min(2, len(parts))
	}
	return parseNodeSpec(strings.Join(parts[:kept], "/"))
}

// npmImports finds the packages that a script imports straight from the registry.
func (f *finder) npmImports(unit *extract.Unit) {
	code := unit.String()
	for offset := 0; ; {
		i := strings.Index(code[offset:], "npm:")
		if i < 0 {
			return
		}
		start := offset + i
		offset = start + len("npm:")
		offset += nameLength(code[offset:], "@/^~")
		before := strings.TrimRight(code[:max(start-1, 0)], " (")
		if !strings.HasSuffix(before, "from") && !strings.HasSuffix(before, "import") {
			continue
		}
		if d, ok := npmSpecifier(code[start:offset]); ok {
			d.Use, d.Unit = Run, unit
			f.add(d, unit.Slice(start, offset))
		}
	}
}
