// Rss reads the tree that rssd writes: from the shell, or in a TUI. It writes
// nothing under the root, and needs no daemon.
package main

import (
	"os"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

func main() {
	program := cli.Program{
		Name:    "rss",
		Summary: "Read the feeds that rssd has stored",
		Examples: []string{
			"rss tui # read in three panes",
			"rss ls --unread # what is new",
			"rss show rust-blog:2 # a feed's second newest entry",
			"rss ls --edited # what publishers changed",
			"rss diff 9f2c1a3b # and how",
		},
		Commands: completingSaved([]cli.Command{
			tuiCommand(), lsCommand(), searchCommand(), feedsCommand(),
			showCommand(), linkCommand(), openCommand(), linksCommand(), infoCommand(),
			revisionsCommand(), diffCommand(),
			followCommand(), markCommand(), savedCommand(), muteCommand(), unmuteCommand(),
			exportCommand(), serveCommand(), configCommand(),
		}),
	}
	cli.LetHeapGrow(200)
	os.Exit(program.Run(os.Args[1:], os.Stdout, os.Stderr))
}
