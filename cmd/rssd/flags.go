package main

import "github.com/spf13/pflag"

func portFlag(flags *pflag.FlagSet) *uint16 {
	return flags.Uint16("port", 8765, "the `port` of the sample feeds on 127.0.0.1")
}
