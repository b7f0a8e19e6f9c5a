//go:build js && wasm

// Assay-wasm is the checker of the static site. It gives its worker one
// function: assayCheck(contentType, body, format), which returns {report} or {error}.
package main

import (
	"context"
	"runtime/debug"
	"syscall/js"

	"assay/internal/web/upload"
)

func main() {
	var checker upload.Checker
	if info, ok := debug.ReadBuildInfo(); ok {
		checker.Version = info.Main.Version
	}
	// The collector has no thread of its own here, so run it seldom.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(1 << 30)
	js.Global().Set("assayCheck", js.FuncOf(func(_ js.Value, args []js.Value) any {
		body := make([]byte, args[1].Length())
		js.CopyBytesToGo(body, args[1])
		result := js.Global().Get("Object").New()
		if report, err := checker.Answer(context.Background(), args[0].String(), body, upload.DefaultLimit, args[2].String()); err != nil {
			result.Set("error", err.Error())
		} else {
			result.Set("report", string(report))
		}
		return result
	}))
	select {}
}
