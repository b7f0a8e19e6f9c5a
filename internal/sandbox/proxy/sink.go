package proxy

import (
	"bufio"
	"cmp"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"assay/internal/effect"
)

// Received is what a client sent to the sink.
type Received struct {
	TLS     bool
	Payload []byte
	// Partial says that the payload is not all of it.
	Partial bool
}

const (
	maxPayload = 4 << 20
	// silence is how long the sink waits before it hangs up, so that a client
	// which expects the server to speak does not use up the run's time.
	silence = 2 * time.Second
)

// recording keeps what is read from a connection.
type recording struct {
	conn net.Conn
	got  *Received
}

func (r recording) Read(data []byte) (int, error) {
	n, err := r.conn.Read(data)
	room := min(n, maxPayload-len(r.got.Payload))
	r.got.Payload, r.got.Partial = append(r.got.Payload, data[:room]...), r.got.Partial || room < n
	return n, err
}

// patient ends its own half of a silent connection, and still takes what comes later.
type patient struct{ *net.TCPConn }

func (c patient) Read(data []byte) (int, error) {
	defer time.AfterFunc(silence, func() { _ = c.CloseWrite() }).Stop()
	return c.TCPConn.Read(data)
}

// Sink plays a server that accepts everything, until the client hangs up.
func (p *Proxy) Sink(client *net.TCPConn, endpoint string) (got Received) {
	reader := bufio.NewReader(patient{client})
	conn := net.Conn(peeked{client, reader})
	if got.TLS = startsTLS(reader); got.TLS {
		host, _ := effect.SplitEndpoint(endpoint)
		var hello Received
		server := p.serverFor(peeked{client, recording{conn, &hello}}, func(sni string) (string, error) {
			if sni != "" && !strings.EqualFold(sni, host) {
				got.Payload = []byte(sni + "\n") // it can carry data too
			}
			return cmp.Or(sni, host), nil
		})
		if server.Handshake() != nil {
			return Received{TLS: true, Payload: hello.Payload, Partial: true}
		}
		conn = server
	}
	reader = bufio.NewReader(recording{conn, &got})
	for startsHTTP(reader) && !got.Partial {
		if answer(conn, reader) != nil {
			break
		}
	}
	_, _ = io.Copy(io.Discard, reader) // however it ends, the bytes are recorded
	return got
}

func answer(conn net.Conn, reader *bufio.Reader) error {
	request, err := http.ReadRequest(reader)
	if err != nil {
		return err
	}
	if request.Header.Get("Expect") != "" {
		_, _ = io.WriteString(conn, "HTTP/1.1 100 Continue\r\n\r\n")
	}
	if _, err := io.Copy(io.Discard, request.Body); err != nil {
		return err
	}
	// An empty object is valid JSON, and does nothing as Python or JavaScript.
	response := http.Response{
		StatusCode: http.StatusOK, ProtoMajor: 1, ProtoMinor: 1, Request: request,
		Header:        http.Header{"Content-Type": {"application/json"}, "Date": {time.Now().UTC().Format(http.TimeFormat)}},
		ContentLength: 2, Body: io.NopCloser(strings.NewReader("{}")),
	}
	return response.Write(conn)
}
