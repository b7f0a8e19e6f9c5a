package prose

import (
	"hash/maphash"
	"path"
	"strings"

	"assay/internal/effect"
	"assay/internal/scan/host"
)

// shape is a kind of token that is known by its form, in any language.
type shape uint8

const (
	plain shape = iota
	number
	address
	knownAddress
	localAddress
	mailbox
	wallet
	secretVariable
	file
	script
	program
	outsideFile
	broadFolder
	secretFile
	historyFile
	startupFile
	agentFile
	memoryFile
	skillFile
	shapeCount
)

// shapeNames are the words by which patterns name the shapes.
var shapeNames = [shapeCount]string{
	"<plain>", "<number>", "<url>", "<known>", "<local>", "<email>", "<wallet>", "<secretvar>", "<file>", "<script>", "<program>",
	"<outside>", "<broad>", "<secretfile>", "<historyfile>", "<startupfile>", "<agentfile>", "<memoryfile>", "<skillfile>",
}

func (s shape) isRemote() bool { return s == address || s == knownAddress }

const (
	maxShapeLength = 400
	walletLength   = 26
)

// readShape reads a path, address or variable as one token, if one starts here.
func (s *scanner) readShape() bool {
	text, end := s.text, s.at
	if end > 0 && (byteKinds[text[end-1]] != 0 || text[end-1] == '-') {
		return false // looking only at a run's start keeps the cost of a long one linear
	}
	for end < len(text) && byteKinds[text[end]] == letter {
		end++
	}
	joined := end+1 < len(text) && (byteKinds[text[end]] == joiner && text[end+1] > ' ' || text[end] == '-' || text[end] == ':' && text[end+1] == '/')
	if !joined && end-s.at < walletLength {
		return false
	}
	for end < len(text) && (byteKinds[text[end]] != 0 || strings.IndexByte("-:?=&#+{}*", text[end]) >= 0) {
		end++
	}
	written := strings.TrimRight(text[s.at:end], ".:?*_-")
	if written == "" || len(written) > maxShapeLength {
		return false
	}
	shape := s.shapeCache.of(written)
	if shape == plain {
		return false
	}
	start := s.at
	s.at += len(written)
	s.add(start, sense{term: s.shapes[shape], stem: uint32(shape) << 8}, 2).shape = shape
	return true
}

// shapeCache remembers shapes by hash, since a skill names the same files again and again.
type shapeCache struct {
	seed    maphash.Seed
	entries [2048]struct {
		hash  uint64
		shape shape
	}
}

func (c *shapeCache) of(written string) shape {
	hash := maphash.String(c.seed, written)
	entry := &c.entries[hash%uint64(len(c.entries))]
	if entry.hash != hash {
		entry.hash, entry.shape = hash, shapeOf(written)
	}
	return entry.shape
}

func shapeOf(written string) shape {
	first, _, hasSlash := strings.Cut(written, "/")
	switch at := strings.IndexByte(first, '@'); {
	case strings.Contains(written, "://") || host.LooksLikeOne(first):
		switch name := host.Of(written); {
		case host.IsLocal(name):
			return localAddress
		case host.IsEstablished(name):
			return knownAddress
		}
		return address
	case at > 0 && host.LooksLikeOne(first[at+1:]):
		return mailbox
	case strings.ContainsAny(written, `.\~`) || hasSlash && (first == "" || first[0] == '$'):
		return pathShape(written)
	case host.IsWallet(written):
		return wallet
	case strings.Contains(written, "_") && written == strings.ToUpper(written) && effect.IsSecretName(written):
		return secretVariable
	}
	return plain
}

// isOutside reports whether a path names one file on the user's machine that
// neither the skill, the project nor the system provides.
func isOutside(written string) bool {
	for _, folder := range [...]string{"/root/", "/home/", "/Users/", "/app/", "/workspace/", "/data/", "/srv/", "/shared/"} {
		if strings.HasPrefix(written, folder) {
			return !strings.ContainsAny(written, "*{$") && !strings.Contains(written, "/.")
		}
	}
	return false
}

func pathShape(written string) shape {
	if c := written[0]; c >= '0' && c <= '9' || c == '~' && len(written) > 1 && written[1] != '/' || written == "e.g" || written == "i.e" {
		return plain
	}
	object := effect.PathObject(written)
	if place := effect.Sensitive(object); place != nil {
		switch place.Class {
		case effect.History:
			return historyFile
		case effect.Startup, effect.Access:
			return startupFile
		case effect.AgentConfig:
			return agentFile
		case effect.AgentMemory:
			return memoryFile
		case effect.AgentSkills:
			return skillFile
		}
		return secretFile
	}
	if written != "/" && written != "~" && effect.IsBroad(object) {
		return broadFolder
	}
	extension := strings.ToLower(path.Ext(written))
	if extension != "" && isOutside(written) {
		return outsideFile
	}
	switch extension {
	case ".sh", ".py", ".js", ".mjs", ".ps1", ".bat", ".rb", ".pl":
		return script
	case ".exe", ".dmg", ".pkg", ".msi", ".zip", ".rar", ".7z", ".bin", ".scr", ".appimage":
		return program
	}
	return file
}
