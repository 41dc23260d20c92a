package feedsd

import (
	"regexp"
	"strings"
)

// conflictMarks are what sync tools put in the name of the version of a file
// that lost a conflict. The word alone is not enough: a feed may be about one.
var conflictMarks = regexp.MustCompile(strings.Join([]string{
	`[._](sync-)?conflict-\d{8}-\d{6}`,                     // Syncthing, ownCloud
	`(?i:\(.*[ck]onfli.*\d{4}-\d\d-\d\d.*\))`,              // Dropbox in several languages, Nextcloud, Seafile
	`(?i:conflicted copy|[(\[]conflicted( \d+)?[)\]])`,     // the same without a date, pCloud
	`(?i:\((case|selective sync|\w+ encoding) conflict\b)`, // Dropbox
	`-\d{4}_\w*Conflict`,                                   // Synology Drive
	`\.Conflict ?\d*\.`,                                    // Resilio Sync
}, "|"))

// IsConflictCopy reports whether a sync tool has given a file its name.
func IsConflictCopy(file string) bool {
	// Most names are spared the expression, which is slow.
	return strings.Contains(strings.ToLower(file), "onfli") && conflictMarks.MatchString(file)
}
