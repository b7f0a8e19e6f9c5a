package policy

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"

	"assay/internal/effect"
)

// Limits that bound the time to match a pattern that a skill wrote.
const (
	maxEntries      = 1000
	maxObjectLength = 1024
	maxBranches     = 4
)

// slot is where one kind of effect is listed. A manifest, `permit` and `deny` share this shape.
type slot struct {
	section, key string
	kind         effect.Kind
}

var slots = [...]slot{
	{"filesystem", "read", effect.Read}, {"filesystem", "write", effect.Write},
	{"process", "spawn", effect.Spawn},
	{"network", "connect", effect.Connect}, {"network", "listen", effect.Listen},
	{"secrets", "use", effect.Secret},
}

var sections = []string{"filesystem", "process", "network", "secrets"}

// Entry is one line of a manifest or a policy.
type Entry struct {
	effect.Effect
	Line, Column int
}

func effectsOf(entries []Entry) effect.Set {
	set := make(effect.Set, len(entries))
	for i, entry := range entries {
		set[i] = entry.Effect
	}
	return set
}

func (r *reader) entries(n *yaml.Node, name string) []Entry {
	var entries []Entry
	r.mapping(n, name, sections, func(section, lists *yaml.Node) {
		var keys []string
		var kinds []effect.Kind
		for _, s := range slots {
			if s.section == section.Value {
				keys, kinds = append(keys, s.key), append(kinds, s.kind)
			}
		}
		r.mapping(lists, section.Value, keys, func(key, items *yaml.Node) {
			entries = append(entries, r.objects(items, section.Value+"."+key.Value, kinds[slices.Index(keys, key.Value)])...)
		})
	})
	return entries
}

func (r *reader) objects(n *yaml.Node, name string, kind effect.Kind) []Entry {
	var entries []Entry
	r.list(n, name, func(item *yaml.Node) {
		object, err := parseObject(kind, item.Value)
		if err != nil {
			r.fail(item, "%.80q in %s %v", item.Value, name, err)
		}
		entries = append(entries, Entry{effect.Effect{Kind: kind, Object: object}, item.Line, item.Column})
	})
	return entries
}

// Normal returns an effect as a manifest would hold it. The error completes a sentence about its object.
func Normal(e effect.Effect) (effect.Effect, error) {
	object, err := parseObject(e.Kind, e.Object)
	return effect.Effect{Kind: e.Kind, Object: object}, err
}

// parseObject checks an object and returns its one spelling. The error completes a sentence about it.
func parseObject(kind effect.Kind, object string) (string, error) {
	switch {
	case object == effect.Unknown:
		return object, nil
	case object == "":
		return "", errors.New("is empty")
	case len(object) > maxObjectLength:
		return "", fmt.Errorf("is longer than %d bytes", maxObjectLength)
	case strings.ContainsFunc(object, unicode.IsControl):
		return "", errors.New("holds a control character")
	case kind.IsFile(), kind == effect.Spawn && isPath(object):
		return object, checkPath(object)
	case kind == effect.Spawn && strings.ContainsAny(object, " *?[{$"):
		return "", errors.New("must be one program's name, with no arguments or wildcards, or its path, or '*'")
	case kind == effect.Connect, kind == effect.Listen:
		return parseEndpoint(kind, object)
	case kind == effect.Secret && !only(object, "_*"):
		return "", errors.New("must be a variable's name, such as EXAMPLE_API_TOKEN")
	}
	return object, nil
}

func isPath(object string) bool { return strings.Contains(object, "/") }

func only(text, punctuation string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(punctuation, r)
	})
}

func checkPath(object string) error {
	root, rest := effect.SplitRoot(object)
	switch {
	case root == "" && rest[0] != '/':
		likely := effect.PathObject(object)
		if _, after := effect.SplitRoot(likely); strings.Contains(after, "$") || likely[0] == '*' {
			return errors.New("must start with ${workspace}, ${skill}, ${home} or /")
		}
		return fmt.Errorf("must start with ${workspace}, ${skill}, ${home} or /; did you mean '%s'?", likely)
	case strings.Contains(rest, "${"):
		return errors.New("has a variable after its start, where none is expanded")
	case slices.Contains(strings.Split(rest, "/"), ".."):
		return errors.New("must not contain ..; name the place from ${home} or /")
	case strings.HasSuffix(rest, "/"):
		return fmt.Errorf("ends with a slash; for all that is in the folder write '%s**'", object)
	case rest != "" && path.Clean(rest) != rest:
		return fmt.Errorf("would match nothing; did you mean '%s'?", root+path.Clean(rest))
	case !doublestar.ValidatePattern(rest):
		return errors.New("is not a valid glob; close each [ and {")
	case strings.Count(rest, "{")+strings.Count(rest, "**") > maxBranches:
		return fmt.Errorf("has more than %d of ** and {...}; split it", maxBranches)
	}
	return nil
}

func parseEndpoint(kind effect.Kind, object string) (string, error) {
	if kind == effect.Listen && !strings.Contains(object, ":") {
		object = "*:" + object
	}
	host, port, err := net.SplitHostPort(object)
	if err != nil || isPath(object) {
		likelyHost, likelyPort := effect.SplitEndpoint(effect.Endpoint(object))
		return "", fmt.Errorf("must be host:port; did you mean '%s'?", net.JoinHostPort(likelyHost, cmp.Or(strings.Trim(likelyPort, "*"), "443")))
	}
	if port != effect.Unknown {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil {
			return "", errors.New("needs a port from 0 to 65535, or *")
		}
		port = strconv.FormatUint(number, 10)
	}
	labels := strings.Split(strings.TrimSuffix(strings.TrimPrefix(host, "*."), "."), ".")
	if host != effect.Unknown && slices.ContainsFunc(labels, func(label string) bool { return label == "" || !only(label, "-_:") }) {
		return "", errors.New("needs a host name, an address, *.domain or * before the port")
	}
	host, _ = effect.SplitEndpoint(object)
	if host == effect.Unknown && port == effect.Unknown {
		return effect.Unknown, nil
	}
	return net.JoinHostPort(host, port), nil
}

// listed returns the objects of one slot, as YAML.
func (s slot) listed(set effect.Set) []string {
	var objects []string
	for _, e := range set {
		if e.Kind != s.kind && (e.Kind != effect.Delete || s.kind != effect.Write) {
			continue
		}
		object := e.Object
		if e.Kind == effect.Listen {
			object = strings.TrimPrefix(object, "*:")
		}
		objects = append(objects, quote(object))
	}
	slices.Sort(objects)
	return slices.Compact(objects)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Inline writes effects under a key as one line of YAML.
func Inline(key string, set effect.Set) string {
	var parts []string
	for _, section := range sections {
		var lists []string
		for _, s := range slots {
			if objects := s.listed(set); s.section == section && len(objects) > 0 {
				lists = append(lists, s.key+": ["+strings.Join(objects, ", ")+"]")
			}
		}
		if len(lists) > 0 {
			parts = append(parts, section+": {"+strings.Join(lists, ", ")+"}")
		}
	}
	return key + ": {" + strings.Join(parts, ", ") + "}"
}

// Block writes effects under a key as YAML, one to a line.
func Block(key string, set effect.Set) string {
	if len(set) == 0 {
		return key + ": {}\n"
	}
	var out strings.Builder
	out.WriteString(key + ":\n")
	section := ""
	for _, s := range slots {
		objects := s.listed(set)
		if len(objects) == 0 {
			continue
		}
		if section != s.section {
			section = s.section
			out.WriteString("  " + section + ":\n")
		}
		out.WriteString("    " + s.key + ":\n      - " + strings.Join(objects, "\n      - ") + "\n")
	}
	return out.String()
}
