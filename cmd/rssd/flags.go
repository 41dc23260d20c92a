package main

import (
	"errors"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
)

func portFlag(flags *pflag.FlagSet) *uint16 {
	return flags.Uint16("port", 8765, "the `port` of the sample feeds on 127.0.0.1")
}

func workersFlag(flags *pflag.FlagSet, opts *rssd.Options) {
	flags.Func("workers", "poll `N` feeds at once (default 32)", func(text string) (err error) {
		if opts.Workers, err = strconv.Atoi(text); err != nil || opts.Workers < 1 {
			return errors.New("not a whole number from 1 up")
		}
		return nil
	})
}

func timeoutFlag(flags *pflag.FlagSet, opts *rssd.Options) {
	intervalFlag(flags, &opts.Timeout, "timeout", "the `time` allowed for a request (default 30s)")
}

// intervalFlag declares a flag that is spelled like a subscription's <interval>.
func intervalFlag(flags *pflag.FlagSet, value *time.Duration, name, usage string) {
	flags.Func(name, usage, func(text string) (err error) {
		*value, err = rssd.ParseInterval(text)
		return err
	})
}
