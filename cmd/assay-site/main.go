// Assay-site builds the page as a static site that checks skills in the
// browser. Run it in the checkout:
//
//	go run ./cmd/assay-site dist/site
package main

import (
	"fmt"
	"os"
	"strings"

	"assay/internal/web/site"
)

func main() {
	if len(os.Args) != 2 || strings.HasPrefix(os.Args[1], "-") {
		fmt.Fprintln(os.Stderr, "usage: go run ./cmd/assay-site FOLDER")
		os.Exit(2)
	}
	if err := site.Build(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "assay-site:", err)
		os.Exit(1)
	}
	fmt.Printf("Wrote %s. Any static host can serve it.\n", os.Args[1])
}
