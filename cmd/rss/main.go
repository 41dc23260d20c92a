// Rss reads the tree that rssd writes: from the shell, in a TUI or in a browser.
// It needs no daemon, and changes the root only when told to manage or refresh feeds.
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
			"rss web # read in your browser",
			"rss tui # or in the terminal",
			"rss ls --unread # what is new",
			"rss show rust-blog:2 # a feed's second newest entry",
			"rss ls --edited # what publishers changed",
			"rss diff 9f2c1a3b # and how",
		},
		Commands: completingSaved([]cli.Command{
			webCommand(), tuiCommand(), lsCommand(), searchCommand(), feedsCommand(),
			showCommand(), linkCommand(), openCommand(), linksCommand(), infoCommand(),
			revisionsCommand(), diffCommand(),
			followCommand(), markCommand(), savedCommand(), muteCommand(), unmuteCommand(),
			exportCommand(), serveCommand(), configCommand(),
		}),
	}
	cli.LetHeapGrow(300)
	os.Exit(program.Run(os.Args[1:], os.Stdout, os.Stderr))
}
