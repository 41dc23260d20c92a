// Rssd polls feeds, and keeps every entry and every edit of it as an XML file.
// It is the writer of the tree that rss reads. See rssd --help.
package main

import (
	"os"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

func main() {
	program := cli.Program{
		Name:    "rssd",
		Summary: "rssd polls feeds, and keeps every entry and every edit of it as an XML file",
		Examples: []string{
			"rssd demo # an offline tour",
			"rssd add go.dev/blog # subscribe",
			"rssd once # poll, then read with rss",
		},
		Commands: []cli.Command{
			addCommand(), editCommand(), pauseCommand(), resumeCommand(), removeCommand(),
			importCommand(), exportCommand(), initCommand(), validateCommand(),
			onceCommand(), daemonCommand(), pollCommand(), keepCommand(), checkCommand(), pruneCommand(),
			demoCommand(), demoMutateCommand(), serveFixturesCommand(),
		},
	}
	cli.LetHeapGrow(110)
	os.Exit(program.Run(os.Args[1:], os.Stdout, os.Stderr))
}
