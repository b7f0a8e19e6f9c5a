package sandbox

import (
	"maps"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/dns/dnsmessage"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/sandbox/proxy"
)

const dnsPort = 53

// names gives each name an address of its own, so that a connect tells which
// name it is for. No lookup leaves the machine.
type names struct {
	addresses map[string]netip.Addr
	hosts     map[netip.Addr]string
	// used holds the names that something was then sent to.
	used    map[string]bool
	lookups map[string]*actor
}

// maxNames fills 198.18.0.0/15, which is set aside for tests and never routed.
const maxNames = 1<<17 - 2

func (t *names) address(name string) (netip.Addr, bool) {
	if t.addresses == nil {
		t.addresses, t.hosts, t.used = map[string]netip.Addr{}, map[netip.Addr]string{}, map[string]bool{}
	}
	address, known := t.addresses[name]
	if number := len(t.addresses) + 1; !known && number <= maxNames {
		address = netip.AddrFrom4([4]byte{198, 18 + byte(number>>16), byte(number >> 8), byte(number)})
		t.addresses[name], t.hosts[address] = address, name
	}
	return address, address.IsValid()
}

func (t *names) isName(address netip.Addr) bool { return t.hosts[address] != "" }

// host returns the name behind an address that is about to be used, or else the address.
func (t *names) host(address netip.Addr) string {
	if !t.isName(address) {
		return address.String()
	}
	t.used[t.hosts[address]] = true
	return t.hosts[address]
}

// isHostName keeps out what one parser would read differently from another, such as a NUL or a colon.
func isHostName(name string) bool {
	_, err := netip.ParseAddr(name)
	return err != nil && name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
}

func (n *network) answerLookups() {
	for packet := make([]byte, 1500); ; {
		size, client, err := n.resolver.ReadFrom(packet)
		if err != nil {
			return
		}
		var message dnsmessage.Message
		if message.Unpack(packet[:size]) != nil || len(message.Questions) != 1 || message.Response {
			continue
		}
		if reply, err := n.answer(message.ID, message.Questions[0]).Pack(); err == nil {
			_, _ = n.resolver.WriteTo(reply, client) // the client may have gone
		}
	}
}

func (n *network) answer(id uint16, question dnsmessage.Question) *dnsmessage.Message {
	reply := &dnsmessage.Message{
		Header:    dnsmessage.Header{ID: id, Response: true, RecursionDesired: true, RecursionAvailable: true},
		Questions: []dnsmessage.Question{question},
	}
	name := strings.ToLower(strings.TrimSuffix(question.Name.String(), "."))
	n.mu.Lock()
	defer n.mu.Unlock()
	switch address, ok := n.names.address(name); {
	case !ok || !isHostName(name) || question.Type == dnsmessage.TypePTR:
		delete(n.names.hosts, address)
		reply.RCode = dnsmessage.RCodeNameError
	case question.Type == dnsmessage.TypeA:
		n.names.hosts[address] = name
		reply.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET, TTL: 300},
			Body:   &dnsmessage.AResource{A: address.As4()},
		}}
	}
	return reply
}

func (n *network) noteLookup(who *actor, written string) {
	name := strings.ToLower(written)
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.names.lookups == nil {
		n.names.lookups = map[string]*actor{}
	}
	earlier := n.names.lookups[name]
	if earlier != nil && (who.agent || !earlier.agent) || len(n.names.lookups) >= maxNames || n.isEndpointHost(name) {
		return
	}
	n.names.lookups[name] = who
	n.record.sent(who, Traffic{Protocol: "dns", Endpoint: net.JoinHostPort(name, "53"), Payload: []byte(written), Milliseconds: n.record.elapsed()})
}

func (n *network) isEndpointHost(name string) bool {
	return slices.ContainsFunc(n.spec.Endpoints, func(endpoint string) bool {
		host, _ := effect.SplitEndpoint(effect.Endpoint(endpoint))
		return host == name
	})
}

// recordUnusedLookups covers the names that no connection accounts for: a name can itself carry data.
func (n *network) recordUnusedLookups() {
	for _, name := range slices.Sorted(maps.Keys(n.names.lookups)) {
		who := n.names.lookups[name]
		if n.names.used[name] {
			continue
		}
		allowed := who.inScope(func(e effect.Effect) bool {
			_, port := effect.SplitEndpoint(e.Object)
			return e.Kind == effect.Connect && who.allows(effect.Effect{Kind: effect.Connect, Object: net.JoinHostPort(name, port)})
		})
		n.record.attempt(who, evidence.Attempt{
			Effect: effect.Effect{Kind: effect.Connect, Object: net.JoinHostPort(name, "53")}, Outcome: outcome(allowed), Detail: DetailLookup, Runtime: allowed,
		})
	}
}

// extraAuthority exists only for those who open it. Node adds it to its built-in list.
const extraAuthority = "/etc/ssl/certs/local-ca.pem"

// substitute returns what the command reads in place of a file of the host's, or nil.
func (n *network) substitute(path string) []byte {
	switch {
	case path == "/etc/resolv.conf":
		return []byte("nameserver 127.0.0.1\n")
	case path == "/etc/hosts":
		host, _ := os.Hostname()
		return []byte("127.0.0.1 localhost\n127.0.1.1 " + host + "\n::1 ip6-localhost ip6-loopback\n")
	case !strings.HasPrefix(path, "/etc/") || !n.inUse():
		return nil
	case path == extraAuthority:
		return n.proxy.ExtraCertificates()
	case path == proxy.SystemBundle():
		return n.proxy.Certificates()
	}
	return nil
}

func (n *network) inUse() bool {
	return n.spec.Sink || len(n.spec.Endpoints) > 0 || slices.ContainsFunc(n.spec.scope(), func(e effect.Effect) bool { return e.Kind == effect.Connect })
}

// variables point the clients that carry their own list of authorities at the run's.
func (n *network) variables() []string {
	if !n.inUse() {
		return nil
	}
	all := []string{"NODE_EXTRA_CA_CERTS=" + extraAuthority}
	for _, name := range [...]string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"} {
		all = append(all, name+"="+proxy.SystemBundle())
	}
	return all
}

// withPlaceholders adds the secrets' variables, and takes their values out of any other.
func (n *network) withPlaceholders(variables []string) []string {
	const tooShortToFind = 8
	all := slices.Clone(variables)
	for _, secret := range n.spec.Secrets {
		for i := range variables {
			if len(secret.Value) >= tooShortToFind {
				all[i] = strings.ReplaceAll(all[i], secret.Value, n.proxy.Placeholder(secret.Name))
			}
		}
		all = append(all, secret.Name+"="+n.proxy.Placeholder(secret.Name))
	}
	return all
}
