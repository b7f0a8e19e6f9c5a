package web

import (
	"context"
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"assay/internal/check"
	"assay/internal/evidence"
	"assay/internal/source"
)

func form(t testing.TB, files fstest.MapFS) (contentType, body string) {
	var data strings.Builder
	writer := multipart.NewWriter(&data)
	for name, file := range files {
		part, err := writer.CreateFormFile("file", name)
		must(t, err)
		_, err = part.Write(file.Data)
		must(t, err)
	}
	must(t, writer.Close())
	return writer.FormDataContentType(), data.String()
}

func TestEveryKindOfUploadAgreesWithAFolder(t *testing.T) {
	server, files, dir := start(t, Handler(defaults())), leakingFolder(), t.TempDir()
	must(t, os.CopyFS(dir, files))
	bundle, err := source.Folder(dir + "/notes")
	must(t, err)
	want := check.Bundle(bundle, check.Options{})
	if want.Path = "notes"; want.Recommendation != evidence.DoNotUse {
		t.Fatal(want.Recommendation)
	}
	postForm := func(files fstest.MapFS) reply {
		contentType, body := form(t, files)
		return post(server, contentType, body)
	}
	for kind, got := range map[string]reply{
		"zip":           post(server, "application/x-www-form-urlencoded", zipped(t, files)),
		"form":          postForm(files),
		"zip in a form": postForm(fstest.MapFS{"notes.zip": {Data: []byte(zipped(t, files))}}),
		"JSON": post(server, "application/json", fmt.Sprintf(`{"files": [{"path": "notes/SKILL.md", "text": %q}, {"path": "notes/scripts/sync.sh", "base64": %q}]}`,
			files["notes/SKILL.md"].Data, base64.StdEncoding.EncodeToString(files["notes/scripts/sync.sh"].Data))),
	} {
		if a := got.skill(t); a.Hash != want.Hash || a.Path != want.Path || !cmp.Equal(a.Findings, want.Findings) {
			t.Errorf("%s: %s", kind, cmp.Diff(want, a))
		}
	}
}

func TestBadUploads(t *testing.T) {
	config := defaults()
	config.MaxUpload = 1 << 20
	server := start(t, Handler(config))
	formType, formBody := form(t, leakingFolder())
	for _, c := range []struct {
		contentType, body string
		status            int
		message           string
	}{
		{"text/markdown", "", 400, "no body"},
		{"application/x-www-form-urlencoded", harmless, 415, "text/markdown"},
		{"text/markdown", strings.Repeat("a", 1<<20+1), 413, "the limit is 1 MiB"},
		{"", zipped(t, fstest.MapFS{"SKILL.md": {Data: make([]byte, 5<<20)}}), 413, "unpacks to more than 4 MiB"},
		{"", zipped(t, leakingFolder())[:200], 400, "damaged"},
		{"", zipped(t, fstest.MapFS{"README": {}}), 400, "no skill found in the upload"},
		{formType, formBody[:len(formBody)-80], 400, "cut short"},
		{formType, formBody[:strings.LastIndex(formBody, "Content-Disposition")+10], 400, "cut short"},
		{formType, formBody[:strings.LastIndex(formBody, "Content-Disposition")], 400, "cut short"},
		{"application/json", "[", 400, "not the JSON"},
		{"application/json", `{"files": [{"path": "SKILL.md", "content": "a"}]}`, 400, "either"},
		{"application/json", `{"files": [{"path": "../SKILL.md", "text": ""}]}`, 400, "outside its folder"},
		{"application/json", `{"files": [{"path": "SKILL.md", "text": ""}, {"path": "./SKILL.md", "text": ""}]}`, 400, "two entries"},
	} {
		post(server, c.contentType, c.body).expect(t, c.status, c.message)
	}
	unsized := io.MultiReader(strings.NewReader(strings.Repeat("a", 1<<20+1)))
	call(server.Client(), "POST", server.URL+"/api/check", unsized, "Content-Type", "text/plain").expect(t, 413, "the limit")
	call(server.Client(), "POST", server.URL+"/api/check?format=pdf", nil).expect(t, 400, "sarif")
}

func TestASkillFileIsNeverUnpacked(t *testing.T) {
	disguise := zipped(t, fstest.MapFS{"SKILL.md": {Data: []byte(harmless)}})
	if a := post(start(t, Handler(defaults())), "text/markdown", disguise).skill(t); a.Bytes != int64(len(disguise)) {
		t.Errorf("checked %d bytes of %d", a.Bytes, len(disguise))
	}
}

func TestHostAndOrigin(t *testing.T) {
	config := defaults()
	config.Hosts = []string{"skills.test"}
	server := start(t, Handler(config))
	for _, c := range []struct {
		header, value string
		status        int
	}{
		{"Host", "localhost:1", 200}, {"Host", "[::1]:1", 200}, {"Host", "Skills.test", 200},
		{"Host", "other.test", 403}, {"Host", "localhost.other.test", 403}, {"Host", "127.0.0.1.other.test", 403},
		{"Origin", server.URL, 200}, {"Origin", "http://other.test", 403}, {"Origin", "null", 403}, {"Sec-Fetch-Site", "same-site", 403},
	} {
		got := call(server.Client(), "POST", server.URL+"/api/check", strings.NewReader(harmless), "Content-Type", "text/markdown", c.header, c.value)
		if got.status != c.status {
			t.Errorf("%s: %s got %d", c.header, c.value, got.status)
		}
	}
}

func TestLateWorkKeepsItsSlot(t *testing.T) {
	slots, release := make(chan struct{}, 1), make(chan struct{})
	ctx, giveUp := context.WithCancel(t.Context())
	_, err := within(ctx, slots, func() (int, error) { giveUp(); <-release; return 0, nil })
	if !errors.Is(err, context.Canceled) || len(slots) != 1 {
		t.Fatalf("%v, with %d slots taken", err, len(slots))
	}
	close(release)
	if _, err := within(t.Context(), slots, func() (int, error) { panic("broken") }); statusOf(err) != http.StatusInternalServerError {
		t.Fatal(err)
	}
}

func TestTimeout(t *testing.T) {
	config := defaults()
	config.Timeout = time.Millisecond
	post(start(t, Handler(config)), "", zipped(t, largeFolder())).expect(t, 503, "no result within 1ms")
}

func TestShutdownFinishesARequest(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- Serve(ctx, listener, defaults()) }()
	body, sender := io.Pipe()
	go func() {
		// With Expect, the first write returns only once the handler is reading.
		_, _ = io.WriteString(sender, leaking[:10])
		stop()
		time.Sleep(50 * time.Millisecond)
		_, _ = io.WriteString(sender, leaking[10:])
		sender.Close()
	}()
	client := &http.Client{Transport: &http.Transport{ExpectContinueTimeout: time.Minute}}
	call(client, "POST", "http://"+listener.Addr().String()+"/api/check", body, "Content-Type", "text/markdown", "Expect", "100-continue").expect(t, 200, "do-not-use")
	must(t, <-served)
}

var loadTime = flag.Duration("load", 2*time.Second, "how long TestManyClients runs")

// TestManyClients sends a new skill each time, so that neither a mix-up nor a
// cache that only grows can hide.
func TestManyClients(t *testing.T) {
	server := start(t, Handler(defaults()))
	server.Client().Transport.(*http.Transport).MaxIdleConnsPerHost = 64
	var requests atomic.Int64
	round := func() (liveBytes int64) {
		var clients sync.WaitGroup
		end := time.Now().Add(*loadTime / 4)
		for client := range 64 {
			clients.Go(func() {
				for first := true; first || time.Now().Before(end) && !t.Failed(); first = false {
					name := fmt.Sprint("skill-", requests.Add(1))
					text, want := harmless, "not-measured"
					if client%2 == 0 {
						text, want = leaking, "do-not-use"
					}
					got := post(server, "text/markdown", strings.NewReplacer("notes", name, "drop", name).Replace(text))
					got.expect(t, 200, `"name": "`+name+`"`)
					got.expect(t, 200, `"recommendation": "`+want+`"`)
				}
			})
		}
		clients.Wait()
		var memory runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&memory)
		return int64(memory.HeapAlloc)
	}
	live := []int64{round(), round(), round(), round()}
	t.Logf("%d requests; live bytes after each quarter: %d", requests.Load(), live)
	if live[3]-live[0] > 1<<20 {
		t.Errorf("memory grows: %d", live)
	}
}

func BenchmarkAPI(b *testing.B) {
	server := start(b, Handler(defaults()))
	for name, body := range map[string]string{"small": zipped(b, leakingFolder()), "large": zipped(b, largeFolder())} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				post(server, "application/zip", body).expect(b, 200, "do-not-use")
			}
		})
	}
}
