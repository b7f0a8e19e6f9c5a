// Package host says what can be told about an address from its spelling alone.
package host

import (
	"net/netip"
	"slices"
	"strings"

	"assay/internal/effect"
)

// Of returns the lower-case host of a URL or of host:port, or effect.Unknown.
func Of(address string) string {
	name, _ := effect.SplitEndpoint(effect.Endpoint(address))
	return name
}

// topLevels are the endings that make a bare word a host. Those that are also
// common file extensions or attribute names, such as .sh and .id, are left out.
var topLevels = strings.Fields("com org net io dev ai co xyz top site online cloud ru cn tk ml ga cf gq cc biz me " +
	"icu pw su club live tech space fun shop onion example invalid gov edu uk de fr jp br")

// LooksLikeOne reports whether a word with no scheme is a host, with or without a port.
func LooksLikeOne(word string) bool {
	name, _, _ := strings.Cut(word, ":")
	dot := strings.LastIndexByte(name, '.')
	if dot <= 0 || name[0] == '.' || strings.ContainsAny(name, "@_$~\\={") {
		return false
	}
	return slices.Contains(topLevels, name[dot+1:]) || strings.Count(name, ".") == 3 && isAddress(name)
}

func isAddress(name string) bool {
	_, err := netip.ParseAddr(name)
	return err == nil
}

// IsLocal reports whether a host is this machine or one on a private network.
func IsLocal(name string) bool {
	if name == "" {
		return true
	}
	if c := name[0]; c <= '9' || strings.Contains(name, ":") {
		if ip, err := netip.ParseAddr(name); err == nil {
			return ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified() || ip.IsLinkLocalUnicast() || ip.IsMulticast()
		}
	}
	if !strings.Contains(name, ".") {
		return !strings.Contains(name, effect.Unknown) && strings.Trim(name, "0123456789") != "" && !strings.HasPrefix(name, "0x")
	}
	return Within(name, "localhost", "local", "internal", "lan", "svc", "home.arpa")
}

// IsLoopback reports whether a host is this machine.
func IsLoopback(name string) bool {
	ip, err := netip.ParseAddr(name)
	return err == nil && (ip.IsLoopback() || ip.IsUnspecified()) || name == "" || Within(name, "localhost")
}

// IsKnown reports whether enough of a host was worked out to say who owns it.
func IsKnown(name string) bool {
	return strings.Contains(strings.Trim(name, "."), ".") && !strings.ContainsAny(Domain(name), "*<>{}$[")
}

// Domain returns the part of a host that one owner registers.
func Domain(name string) string {
	labels := strings.Split(name, ".")
	keep := 2
	if n := len(labels); n > 2 && len(labels[n-1]) == 2 && slices.Contains([]string{"co", "com", "org", "net", "ac", "gov", "edu"}, labels[n-2]) {
		keep = 3
	}
	if len(labels) <= keep || isAddress(name) {
		return name
	}
	return strings.Join(labels[len(labels)-keep:], ".")
}

// Brand returns the word that names a host's owner, such as "github".
func Brand(name string) string {
	brand, _, _ := strings.Cut(Domain(name), ".")
	return brand
}

// Within reports whether a host is one of the domains, or lies under one.
func Within(name string, domains ...string) bool {
	return slices.ContainsFunc(domains, func(domain string) bool {
		rest, found := strings.CutSuffix(name, domain)
		return found && (rest == "" || rest[len(rest)-1] == '.')
	})
}

// IsWallet reports whether a word has the form of a cryptocurrency address.
func IsWallet(word string) bool {
	if digits, isHex := strings.CutPrefix(word, "0x"); isHex {
		return len(digits) == 40 && strings.Trim(digits, "0123456789abcdefABCDEF") == ""
	}
	if strings.HasPrefix(word, "bc1") {
		return len(word) >= 39 && len(word) <= 62
	}
	const base58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
	return (len(word) >= 32 && len(word) <= 44 || len(word) == 95) && strings.Trim(word, base58) == "" &&
		strings.ContainsAny(word, base58[:9]) && word != strings.ToLower(word)
}
