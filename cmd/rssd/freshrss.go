package main

import (
	"context"
	"fmt"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/freshrss"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/moving"
)

// importExport brings in FreshRSS's export, or another in its format.
func (j job) importExport(file string, tags []string) error {
	var export *freshrss.Export
	err := j.moveIn(file, tags, func(ctx context.Context) (_ []moving.Feed, err error) {
		if export, err = freshrss.Open(ctx, file); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		return export.Feeds, nil
	})
	if export != nil {
		export.Close()
		for _, note := range export.Notes {
			j.env.Warnf("note: %s", cli.SafeLine(note))
		}
	}
	return err
}
