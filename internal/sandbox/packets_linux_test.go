package sandbox

import (
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"assay/internal/evidence"
)

func idleNetwork() *network {
	spec := &Spec{Sink: true}
	return newNetwork(spec, &recorder{spec: spec, exceed: func(Limit) {}, seen: map[evidence.Attempt]struct{}{}}, nil)
}

func TestOnlyAPlainNameGetsAnAddress(t *testing.T) {
	for name, want := range map[string]int{"A.granted.test.": 1, "other.test\x00.granted.test.": 0, "other.test:1.granted.test.": 0, "127.0.0.1.": 0, "*.granted.test.": 0} {
		if reply := idleNetwork().answer(1, dnsmessage.Question{Name: dnsmessage.MustNewName(name), Type: dnsmessage.TypeA}); len(reply.Answers) != want {
			t.Errorf("%q got %d addresses", name, len(reply.Answers))
		}
	}
}

func FuzzPackets(f *testing.F) {
	const header = "\x45\x00\x00\x00\x00\x00\x00\x00\x40\x11\x00\x00\x7f\x00\x00\x01\x7f\x00\x00\x01"
	f.Add([]byte(header+"\x80\x00\x00\x35\x00\x00\x00\x00"+"\x00\x01\x01\x00\x00\x01\x00\x00\x00\x00\x00\x00\x01a\x00\x00\x01\x00\x01"), false, false)
	f.Add([]byte("\x80\x00\x00\x00\x00\x01\x00\x01data"), true, true)
	f.Fuzz(func(t *testing.T, packet []byte, icmp, ipv6 bool) {
		n := idleNetwork()
		n.inspect(&tap{icmp: icmp, ipv6: ipv6}, packet, make([]byte, 40))
		n.recordUnusedLookups()
		if len(n.record.traffic) > 0 && len(n.record.attempts) == 0 {
			t.Errorf("traffic with no attempt: %v", n.record.traffic)
		}
		rawAddress(append(packet, 0, 0)).internet()
	})
}
