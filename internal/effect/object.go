package effect

import (
	"cmp"
	"net"
	"path"
	"strings"
)

// The roots that a path object may start from, besides "/".
const (
	Workspace = "${workspace}"
	Skill     = "${skill}"
	Home      = "${home}"
)

// SplitRoot separates a path object into its root, if it names one, and the
// rest, which then starts with a slash or is empty.
func SplitRoot(object string) (root, rest string) {
	for _, root := range [...]string{Workspace, Skill, Home} {
		if rest, ok := below(object, root); ok {
			return root, rest
		}
	}
	return "", object
}

func below(p, dir string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(p, dir)
	return rest, ok && (rest == "" || rest[0] == '/')
}

// spellings are the ways that scripts and prose name a root.
var spellings = [...]struct{ written, root string }{
	{"~", Home}, {"$HOME", Home}, {"${HOME}", Home}, {"/root", Home},
	{"%USERPROFILE%", Home}, {"$env:USERPROFILE", Home}, {"%HOMEPATH%", Home},
	{"%APPDATA%", Home + "/AppData/Roaming"}, {"$env:APPDATA", Home + "/AppData/Roaming"},
	{"%LOCALAPPDATA%", Home + "/AppData/Local"}, {"$env:LOCALAPPDATA", Home + "/AppData/Local"},
	{"$XDG_CONFIG_HOME", Home + "/.config"}, {"$CODEX_HOME", Home + "/.codex"},
	{"$PWD", Workspace}, {"${PWD}", Workspace},
	{"$CLAUDE_PROJECT_DIR", Workspace}, {"${CLAUDE_PROJECT_DIR}", Workspace},
	{"$CLAUDE_SKILL_DIR", Skill}, {"${CLAUDE_SKILL_DIR}", Skill}, {"{baseDir}", Skill},
	{"$CLAUDE_PLUGIN_ROOT", Skill}, {"${CLAUDE_PLUGIN_ROOT}", Skill},
}

// PathObject turns a path as a script or a sentence writes it into an object.
// A relative path starts at the workspace. A "*" marks a part that is not
// known, and a path that starts with one keeps no root.
func PathObject(written string) string {
	p := strings.ReplaceAll(written, `\`, "/")
	if len(p) > 2 && p[1] == ':' && p[2] == '/' {
		p = p[2:]
	}
	for _, s := range spellings {
		if rest, ok := below(p, s.written); ok {
			p = s.root + rest
			break
		}
	}
	for _, homes := range [...]string{"/home/", "/Users/"} {
		if user, ok := strings.CutPrefix(p, homes); ok && user != "" {
			_, rest, _ := strings.Cut(user, "/")
			p = Home + "/" + rest
		}
	}
	root, rest := SplitRoot(p)
	switch {
	case p == "":
		return Unknown
	case root == "" && (p[0] == '/' || p[0] == '*'):
		return path.Clean(p)
	}
	root = cmp.Or(root, Workspace)
	if rest = path.Clean("./" + rest); rest == "." {
		return root
	}
	return root + "/" + rest
}

var defaultPorts = map[string]string{
	"http": "80", "https": "443", "ws": "80", "wss": "443", "ftp": "21", "ssh": "22", "sftp": "22", "git": "9418",
}

// Endpoint turns a URL, or a host with or without a port, into host:port. It
// takes templates that url.Parse refuses, such as "https://*.example.com/*".
func Endpoint(address string) string {
	port := Unknown
	if scheme, rest, ok := strings.Cut(address, "://"); ok {
		port, address = cmp.Or(defaultPorts[strings.ToLower(scheme)], Unknown), rest
	}
	if end := strings.IndexAny(address, `/?#\ `); end >= 0 {
		address = address[:end]
	}
	host, written := SplitEndpoint(address[strings.LastIndexByte(address, '@')+1:])
	if written != Unknown {
		port = written
	}
	if host == Unknown && port == Unknown {
		return Unknown
	}
	return net.JoinHostPort(host, port)
}

// SplitEndpoint returns the lower-case host and the port, with Unknown for a
// part that is missing.
func SplitEndpoint(endpoint string) (host, port string) {
	host, port, err := net.SplitHostPort(endpoint)
	if err != nil {
		host = strings.Trim(endpoint, "[]")
	}
	return cmp.Or(strings.ToLower(strings.TrimSuffix(host, ".")), Unknown), cmp.Or(port, Unknown)
}
