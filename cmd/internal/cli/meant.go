package cli

import (
	"slices"
	"strings"

	"github.com/rssd-dev/rssd"
)

// commandWords has the commands that are looked for in the wrong program, each
// with the words that other readers have for it.
var commandWords = map[string]string{
	"rssd add":      "add subscribe sub follow",
	"rssd remove":   "remove rm delete del unsubscribe unsub unfollow",
	"rssd edit":     "edit rename",
	"rssd pause":    "pause disable",
	"rssd resume":   "resume enable unpause",
	"rssd import":   "import",
	"rssd init":     "init",
	"rssd validate": "validate",
	"rssd once":     "once update fetch refresh reload sync",
	"rssd daemon":   "daemon start run",
	"rssd poll":     "poll",
	"rssd keep":     "keep download",
	"rssd check":    "check",
	"rssd prune":    "prune",
	"rssd demo":     "demo",

	"rss web":         "web",
	"rss tui":         "tui",
	"rss ls":          "ls list",
	"rss search":      "search find grep",
	"rss feeds":       "feeds status subscriptions",
	"rss show":        "show read cat view",
	"rss link":        "link",
	"rss open":        "open",
	"rss links":       "links",
	"rss info":        "info",
	"rss revisions":   "revisions history",
	"rss diff":        "diff",
	"rss mark":        "mark",
	"rss mark star":   "star",
	"rss mark unstar": "unstar",
	"rss saved":       "saved save",
	"rss mute":        "mute",
	"rss unmute":      "unmute",
	"rss serve":       "serve",
	"rss config":      "config",
}

// commandMeant returns the command line that a word stands for, or "".
func commandMeant(word string) string {
	for command, words := range commandWords {
		if slices.Contains(strings.Fields(words), strings.ToLower(word)) {
			return command
		}
	}
	return ""
}

// SuggestFeed is [Suggest] for the names of feeds, and then for their titles.
func SuggestFeed(typed string, feeds []rssd.FeedInfo) string {
	var names, titles []string
	for _, f := range feeds {
		names, titles = append(names, f.Name), append(titles, f.Title)
	}
	return Suggest(typed, append(names, titles...))
}
