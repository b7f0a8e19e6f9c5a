package proxy

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func TestScrubbingDoesNotDependOnHowAStreamIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value, text := rapid.StringMatching("[ab]{1,5}").Draw(t, "value"), rapid.StringMatching("[abc]{0,40}").Draw(t, "text")
		cut := rapid.SampledFrom([]func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader}).Draw(t, "cut")
		got, err := io.ReadAll(&scrubber{source: cut(strings.NewReader(text)), value: []byte(value), placeholder: []byte("X")})
		if want := strings.ReplaceAll(text, value, "X"); err != nil || string(got) != want {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

// Nothing is dialled here: only the decision is tested.
func TestWhereANameMayLead(t *testing.T) {
	for _, test := range []struct {
		endpoint, address string
		named, want       bool
	}{
		{"a.test:443", "203.0.113.1", false, true},
		{"a.test:443", "10.0.0.1", false, false},
		{"a.test:443", "100.64.0.1", false, false},
		{"a.test:443", "::ffff:10.0.0.1", false, false},
		{"a.test:443", "10.0.0.1", true, true},
		{"a.test:443", "127.0.0.1", true, false},
		{"a.test:443", "0.0.0.0", true, false},
		{"a.test:443", "169.254.1.1", true, false},
		{"localhost:443", "127.0.0.1", true, true},
		{"a.localhost:443", "127.0.0.1", false, false},
	} {
		if got := (Route{Endpoint: test.endpoint, Internal: test.named}).mayReach(netip.MustParseAddr(test.address)); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestTheOperatorsProxyIsUsed(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			if request, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
				fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n", request.Method, " ", request.Host, " ", request.Header.Get("Proxy-Authorization"))
			}
		}
	}()
	t.Setenv("HTTPS_PROXY", "http://u:p@"+listener.Addr().String())
	t.Setenv("NO_PROXY", "other.test")
	conn, err := Route{Endpoint: "a.test:443"}.dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if got, _ := io.ReadAll(conn); !bytes.Equal(got, []byte("CONNECT a.test:443 Basic dTpw")) {
		t.Errorf("got %q", got)
	}
}
