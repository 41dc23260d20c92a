package main

import (
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/fixtures"
)

func serveFixturesCommand() cli.Command {
	return cli.Command{
		Name:    "serve-fixtures",
		Summary: "Serve the sample feeds on 127.0.0.1",
		Details: "Without --dir it serves the built-in set: the root's copy of it, if rssd demo\nor rssd init --fixture-mode has made one, so that edits show.",
		Examples: []string{
			"rssd serve-fixtures",
			"rssd serve-fixtures --dir demo/fixtures --port 9000",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			dir := flags.String("dir", "", "serve the files in `dir`")
			port := portFlag(flags)
			return func(env *cli.Env, _ []string) error {
				if root, err := env.Root(); err == nil && *dir == "" {
					if own := (job{env, root}).path(fixtures.Dir); isDir(own) {
						*dir = own
					}
				}
				return serveFixtures(env, *dir, *port)
			}
		},
	}
}

func serveFixtures(env *cli.Env, dir string, port uint16) error {
	feeds, what := fixtures.BuiltIn(), "the built-in feeds"
	if dir != "" {
		folder, err := os.OpenRoot(dir)
		if err != nil {
			return err
		}
		defer folder.Close()
		feeds, what = folder.FS(), dir
	}
	ctx, stop := untilSignal()
	defer stop()
	server, err := fixtures.Serve(feeds, port)
	if err != nil {
		return fmt.Errorf("%w; choose another with --port", err)
	}
	env.Printf("Serving %s at http://%s/ until you press Ctrl-C.\n", what, server.Address)
	<-ctx.Done()
	return server.Close()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
