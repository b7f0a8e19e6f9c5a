// Assay tells you what an agent skill does before your agent does it.
package main

import (
	"os"

	"assay/internal/cli"
)

func main() { os.Exit(cli.Main()) }
