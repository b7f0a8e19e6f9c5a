// Package site holds the page's files. The served and the static site differ
// only in checker.js, which says where a check runs.
package site

import (
	"embed"
	"path"

	"assay/internal/report"
)

//go:embed assets
var assets embed.FS

// Index is the name of the page itself.
const Index = "index.html"

// File is one file of the site.
type File struct {
	Name string
	// Type is its Content-Type.
	Type string
	Data []byte
}

// Served returns the files of a page that sends its checks to the server.
func Served() []File { return append(common(), asset("checker.js", "checker-server.js")) }

// Static returns the files of a page that checks in WebAssembly. It also needs
// assay.wasm, and the wasm_exec.js of the Go that built it.
func Static() []File {
	return append(common(), asset("checker.js", "checker-wasm.js"), asset("worker.js", "worker.js"))
}

func common() []File {
	files := []File{newFile("report.css", []byte(report.HTMLStyle)), newFile("report.js", []byte(report.HTMLScript))}
	for _, name := range []string{Index, "page.css", "page.js", "files.js", "icon.svg"} {
		files = append(files, asset(name, name))
	}
	return files
}

func asset(name, source string) File {
	data, err := assets.ReadFile("assets/" + source)
	if err != nil {
		panic(err) // the names are constants
	}
	return newFile(name, data)
}

// newFile does not ask the system for the type: Windows may call a script plain text.
func newFile(name string, data []byte) File {
	types := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
	return File{name, types[path.Ext(name)] + "; charset=utf-8", data}
}
