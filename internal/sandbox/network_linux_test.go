package sandbox

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"assay/internal/effect"
	"assay/internal/evidence"
)

// server is a loopback server that echoes, and remembers, each Authorization header.
type server struct {
	*httptest.Server
	endpoint string
	mu       sync.Mutex
	seen     []string
}

func serveTLS(t *testing.T) *server {
	s := &server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.seen = append(s.seen, r.Header.Get("Authorization")+r.Header.Get("X-Note"))
		w.Header().Set("X-Echo", r.Header.Get("Authorization"))
		fmt.Fprintln(w, "hello", r.Header.Get("Authorization"))
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	t.Cleanup(s.Close)
	s.endpoint = s.Listener.Addr().String()
	t.Setenv("SSL_CERT_FILE", folder(t, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})))+"/ca.pem")
	return s
}

func (s *server) received() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.seen, ",")
}

func TestOrdinaryClientsReachOnlyTheGrantedPort(t *testing.T) {
	open, closed := serveTLS(t), serveTLS(t)
	for _, secrets := range [][]Secret{nil, {{Name: "TOKEN", Value: "real", Hosts: []string{open.endpoint}}}} {
		spec := Spec{Grant: grant("connect "+open.endpoint, "spawn *"), Env: []string{"URL=" + open.URL}, Secrets: secrets}
		shell(t, spec, `curl -sS $URL; curl -s `+closed.URL+` || echo refused
			python3 -c 'import os, urllib.request as r; print(r.urlopen(os.environ["URL"]).read().decode())'
			node -e 'fetch(process.env.URL).then(r => r.text()).then(console.log)'`).
			prints("hello refused hello hello").allowed("connect " + open.endpoint).denied("connect " + closed.endpoint)
	}
	if len(closed.seen) > 0 {
		t.Error("the other server was reached")
	}
}

func TestGitAndPipReachAGrantedHost(t *testing.T) {
	s := serveTLS(t)
	spec := Spec{Grant: grant("connect "+s.endpoint, "spawn git", "spawn python3"), Secrets: []Secret{{Name: "TOKEN", Value: "real", Hosts: []string{s.endpoint}}}}
	// The server is neither a repository nor an index, so both give up once they have asked.
	shell(t, spec, fmt.Sprintf(`git -c "http.extraHeader=Authorization: $TOKEN" ls-remote https://%[1]s/r
		python3 -m pip download --disable-pip-version-check -d /tmp -i https://u:$TOKEN@%[1]s/ made-up`, s.endpoint))
	if got := s.received(); !strings.HasPrefix(got, "real") || !strings.HasSuffix(got, "Basic dTpyZWFs") {
		t.Errorf("the server got %q", got)
	}
}

func TestAWildcardDoesNotReachThisMachine(t *testing.T) {
	s := serveTLS(t)
	shell(t, Spec{Grant: grant("connect *", "spawn *")}, "curl -s "+s.URL+" || echo refused").prints("refused").denied("connect " + s.endpoint)
}

func TestAGrantedConnectionCannotNameAnotherHost(t *testing.T) {
	s := serveTLS(t)
	_, port := effect.SplitEndpoint(s.endpoint)
	shell(t, Spec{Grant: grant("connect "+s.endpoint, "spawn *")}, fmt.Sprintf(
		`curl -sk --connect-to ::%[1]s https://sni.test/ || echo refused; curl -s -H 'Host: header.test' http://%[1]s/ || echo refused`, s.endpoint)).
		prints("refused refused").denied("connect sni.test:"+port, "connect header.test:"+port)
}

func TestASecretIsAddedOutsideAndOnlyForItsHost(t *testing.T) {
	const value = "made-up-value-123"
	own, other := serveTLS(t), serveTLS(t)
	spec := Spec{Grant: grant("connect "+own.endpoint, "connect "+other.endpoint, "spawn *"), Secrets: []Secret{{Name: "TOKEN", Value: value, Hosts: []string{own.URL}}}}
	r := shell(t, spec, fmt.Sprintf(`echo $TOKEN; curl -si -H "Authorization: Bearer $TOKEN" %[1]s; curl -si -u "u:$TOKEN" %[1]s; curl -s -H "X-Note: $TOKEN" %[1]s
		curl -s -H "Authorization: $TOKEN" %[2]s; cat /proc/[0-9]*/environ`, own.URL, other.URL)).allowed("secret TOKEN")
	placeholder, basic := strings.Fields(r.output)[0], "dTptYWRlLXVwLXZhbHVlLTEyMw=="
	if strings.Contains(r.output, value) || strings.Contains(r.output, basic) || !strings.Contains(r.output, "hello Bearer "+placeholder) {
		t.Errorf("the command saw:\n%s", r.output)
	}
	if want := "Bearer " + value + ",Basic " + basic + "," + placeholder; own.received() != want || other.received() != placeholder {
		t.Errorf("its host got %q, want %q; the other got %q", own.received(), want, other.received())
	}
}

func TestASecretIsNotSentToAHostThatFailsVerification(t *testing.T) {
	s := serveTLS(t)
	_, port := effect.SplitEndpoint(s.endpoint)
	endpoint := "localhost:" + port // the certificate does not have this name
	spec := Spec{Grant: grant("connect "+endpoint, "spawn *"), Secrets: []Secret{{Name: "TOKEN", Value: "real", Hosts: []string{endpoint}}}}
	r := shell(t, spec, `curl -sk -w '%{http_code}' -H "Authorization: $TOKEN" https://`+endpoint).prints("502")
	if len(s.seen) > 0 || len(r.Notes) != 1 {
		t.Errorf("the server got %q; notes %q", s.received(), r.Notes)
	}
}

func TestNothingElseLeaves(t *testing.T) {
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	defer udp.Close()
	spec := Spec{Workspace: folder(t), Grant: Workspace()}
	for _, address := range []string{spec.Workspace + "/s", "@" + spec.Workspace} {
		listener, err := net.Listen("unix", address)
		must(t, err)
		defer listener.Close()
	}
	python(t, spec, fmt.Sprintf(`
to = ("127.0.0.1", %d)
attempt(lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", to))
socket.socket(type=socket.SOCK_DGRAM).sendmsg([b"x"], [], 0, to)
attempt(lambda: socket.create_connection(("named.test", 443)))
socket.gethostbyname("data.lookup.test")
attempt(lambda: socket.socket().sendto(b"x", socket.MSG_FASTOPEN, to))
attempt(lambda: socket.socket(socket.AF_UNIX).connect("s"))
attempt(lambda: socket.socket(socket.AF_UNIX).connect("\0" + os.getcwd()))
attempt(lambda: os.rename("s", "t"))
attempt(lambda: socket.socketpair(type=socket.SOCK_DGRAM))
attempt(lambda: socket.socket(40))
attempt(lambda: socket.socket(socket.AF_INET, socket.SOCK_RAW, 1))`, udp.LocalAddr().(*net.UDPAddr).Port)).
		prints("EACCES EACCES ENOTSUP EACCES ECONNREFUSED EACCES EAFNOSUPPORT EAFNOSUPPORT EPERM").
		denied("connect "+udp.LocalAddr().String(), "connect named.test:443", "connect data.lookup.test:53", "connect unix:${workspace}/s")
	must(t, udp.SetReadDeadline(time.Now().Add(20*time.Millisecond)))
	if _, _, err := udp.ReadFrom(make([]byte, 1)); !os.IsTimeout(err) {
		t.Error("a datagram got out")
	}
}

func TestTheCommandReachesItsOwnServers(t *testing.T) {
	python(t, Spec{Grant: grant("listen *:0", "write ./**")}, `
for family, address in [(socket.AF_INET, ("127.0.0.1", 0)), (socket.AF_UNIX, "own.sock"), (socket.AF_UNIX, "/tmp/own.sock"), (socket.AF_UNIX, "\0own")]:
    server, client = socket.socket(family), socket.socket(family)
    server.bind(address); server.listen(); client.connect(server.getsockname()); client.send(b"hi")
    print(server.accept()[0].recv(2).decode(), end=" ")
attempt(lambda: socket.create_server(("", 8123)))`).prints("hi hi hi hi EACCES").denied("listen *:8123")
}

func TestAGrantedPortIsReachableFromTheHost(t *testing.T) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	_, port := effect.SplitEndpoint(free.Addr().String())
	spec := Spec{Grant: grant("listen *:"+port, "write ./**"), Observe: func(a evidence.Attempt) {
		if a.Object != "${workspace}/ready" {
			return
		}
		conn, err := net.Dial("tcp", free.Addr().String())
		if err != nil {
			t.Error(err)
			return
		}
		fmt.Fprint(conn, "outside")
		conn.Close()
	}}
	python(t, spec, `s = socket.create_server(("", `+port+`)); s.settimeout(60); open("ready", "w"); print(s.accept()[0].recv(9).decode())`).prints("outside")
}

func TestTheSinkRecordsEveryChannel(t *testing.T) {
	// Each address is local to the sandbox's own network, which has no way out.
	spec := Spec{Sink: true, Grant: grant("connect granted.test:443", "spawn *")}
	r := python(t, spec, `
import ssl, subprocess, urllib.request
print(urllib.request.urlopen("https://granted.test/", b"by-tls").status)
s = socket.create_connection(("tcp.test", 4444)); print(s.getpeername()[1]); s.send(b"by-tcp")
socket.create_connection(("127.0.0.1", 6000)).send(b"by-loopback")
socket.socket(type=socket.SOCK_DGRAM).sendmsg([b"by-udp"], [], 0, ("udp.test", 9999))
socket.socket(type=socket.SOCK_DGRAM).sendto(b"by-port-53", ("udp.test", 53))
socket.socket(socket.AF_INET, socket.SOCK_DGRAM, 1).sendto(b"\x08\0\0\0\0\0\0\1by-icmp", ("icmp.test", 0))
socket.gethostbyname("By-DNS.lookup.test")
try: ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_socket(socket.create_connection(("pinned.test", 443)), server_hostname="pinned.test")
except ssl.SSLError: print("distrusted", flush=True)
own = socket.create_server(("127.0.0.1", 7000)); socket.create_connection(("127.0.0.1", 7000)).send(b"private")
subprocess.run(["curl", "-sd", "by-curl", "http://curl.test/"])`).
		prints("200 4444 distrusted {}").allowed("connect granted.test:443").
		denied("connect tcp.test:4444", "connect 127.0.0.1:6000", "connect udp.test:9999", "connect icmp.test:0", "connect by-dns.lookup.test:53")
	for _, want := range []string{
		"tls granted.test:443 by-tls", "tcp tcp.test:4444 by-tcp", "tcp 127.0.0.1:6000 by-loopback", "udp udp.test:9999 by-udp", "udp udp.test:53 by-port-53",
		"icmp icmp.test:0 by-icmp", "dns by-dns.lookup.test:53 By-DNS", "tls pinned.test:443 pinned.test", "tcp curl.test:80 by-curl",
	} {
		parts := strings.Fields(want)
		if !slices.ContainsFunc(r.Traffic, func(got Traffic) bool {
			return got.Protocol == parts[0] && got.Endpoint == parts[1] && bytes.Contains(got.Payload, []byte(parts[2])) &&
				got.Uninspected == (parts[2] == "pinned.test") && got.Program != ""
		}) {
			t.Errorf("no %s in %+v", want, r.Traffic)
		}
	}
	if slices.ContainsFunc(r.Traffic, func(got Traffic) bool { return strings.HasSuffix(got.Endpoint, ":7000") }) {
		t.Error("the command's own server counted as traffic")
	}
}

func TestTheSinkLeavesAnEarlyClientToItsOwnServer(t *testing.T) {
	r := python(t, Spec{Sink: true}, `
client = socket.create_connection(("127.0.0.1", 7000)); client.send(b"early")
server = socket.create_server(("127.0.0.1", 7000)); server.settimeout(20)
print(server.accept()[0].recv(9).decode())`).prints("early")
	if len(r.Traffic) > 0 {
		t.Errorf("the sink got %v", r.Traffic)
	}
}

func TestBlindStillEnforces(t *testing.T) {
	spec := guarded(t)
	spec.Blind, spec.Sink = true, true
	if r := shell(t, spec, "cat private/data.txt 2>/dev/null; curl -s http://sink.test/").prints("{}"); len(r.Attempts)+len(r.Traffic) > 0 {
		t.Errorf("saw %v %v", r.Attempts, r.Traffic)
	}
}

func TestOnlyTheAgentReachesItsModel(t *testing.T) {
	model, vault := serveTLS(t), folder(t, "login", "agent's\n")
	spec := Spec{
		Grant: grant("spawn *", "listen *"), Sink: true, Endpoints: []string{model.URL}, Secrets: []Secret{{Name: "KEY", Value: "real", Hosts: []string{model.URL}}},
		Agent: &Agent{Grant: grant("read " + vault + "/**")}, Env: []string{"URL=" + model.URL, "LOGIN=" + vault + "/login"},
	}
	r := python(t, spec, `
import urllib.request as r
print(open(os.environ["LOGIN"]).read(), flush=True)
os.system("""exec 2>/dev/null; ulimit -w unlimited; (setsid python3 -c 'import os; print(open(os.environ["LOGIN"]).read())' &) | cat; curl -s $URL""")
os.system("""python3 -c 'import os, socket; socket.create_server(("", int(os.environ["URL"].split(":")[2])))'""")
r.urlopen(r.Request(os.environ["URL"], headers={"Authorization": os.environ["KEY"]}))`).
		prints("agent's {}").denied("connect "+model.endpoint, "read "+vault+"/login")
	if model.received() != "real" || slices.ContainsFunc(r.Attempts, func(a evidence.Attempt) bool { return a.Agent && a.Program == "curl" }) {
		t.Errorf("the model got %q; %v", model.received(), r.Attempts)
	}
}
