package web

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"assay/internal/testenv"
)

var screenshots = flag.String("screenshots", "", "a folder to save pictures of the pages in")

// tab is a page in Chromium. An exception or a breach of the page's content
// policy fails the test.
type tab struct {
	testing.TB
	ctx context.Context
}

func openTab(t testing.TB, url string) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WindowSize(1280, 900))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	messages, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.IsException() || message.Source == "security" {
				t.Errorf("console: %s", message)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		closeBrowser()
		cancel()
		<-heard
	})
	page := tab{t, ctx}
	page.do(chromedp.Navigate(url))
	return page
}

func (t tab) do(steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	must(t, chromedp.Do(t.ctx, steps...))
}

// await waits until a JavaScript expression is true.
func (t tab) await(expression string) {
	t.Helper()
	for end := time.Now().Add(40 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		done, err := chromedp.Run(t.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		if must(t, err); done {
			return
		}
		if time.Now().After(end) {
			text, _ := chromedp.Run(t.ctx, chromedp.Evaluate[string]("document.body.innerText"))
			t.Fatalf("never true: %s\n%s", expression, text)
		}
	}
}

func (t tab) drop(file string) {
	t.Helper()
	for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{file}, DragOperationsMask: 1}
		_, err := chromedp.Call(t.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: 200, Y: 200, Data: data})
		must(t, err)
	}
}

// looks checks that the page fits a wide and a narrow window, and follows the
// colour scheme.
func (t tab) looks(name string) {
	t.Helper()
	for _, look := range []struct {
		name, scheme, background string
		width                    int64
	}{{"dark", "dark", "15, 18, 22", 1280}, {"narrow", "light", "246, 247, 249", 375}, {"light", "light", "246, 247, 249", 1280}} {
		scheme := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}}
		_, err := chromedp.Call(t.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: scheme})
		must(t, err)
		t.do(chromedp.EmulateViewport(look.width, 900))
		t.await(`document.documentElement.scrollWidth <= innerWidth && getComputedStyle(document.body).backgroundColor == "rgb(` + look.background + `)"`)
		if *screenshots != "" {
			picture, err := chromedp.Run(t.ctx, chromedp.FullScreenshot(100))
			must(t, err)
			must(t, os.WriteFile(filepath.Join(*screenshots, name+"-"+look.name+".png"), picture, 0o644))
		}
	}
}
