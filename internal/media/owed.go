package media

import (
	"slices"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/internal/followup"
	"github.com/rssd-dev/rssd/storefs"
)

// The most that are kept of one revision.
const mostPictures, mostEpisodes = 200, 10

// A File is a picture or an episode that an entry shows.
type File struct {
	Address string
	Episode bool
}

// Key returns the name of its copy, less the extension.
func (f File) Key() string { return storefs.MediaKey(f.Address) }

// Pictures returns an item's first 200.
func Pictures(it *entry.Item) []File { return filesAt(it.ImageURLs(), false, mostPictures) }

// Episodes returns an item's first 10.
func Episodes(it *entry.Item) []File { return filesAt(it.EpisodeURLs(), true, mostEpisodes) }

func filesAt(addresses []string, episodes bool, most int) (files []File) {
	for _, address := range addresses[:min(len(addresses), most)] {
		files = append(files, File{address, episodes})
	}
	return files
}

// RecentPictures returns those of the revisions that were stored within
// [followup.RetryFor], the newest entry's first.
func RecentPictures(stored *archive.Archive, now time.Time) (files []File) {
	since := now.Add(-followup.RetryFor)
	for _, head := range slices.Backward(stored.WrittenSince(since)) {
		for revision := head.Revision; revision > 0; revision-- {
			e, ok := stored.Whole(head, revision)
			if !ok || e.Stored().Before(since) {
				break
			}
			files = append(files, Pictures(&e.Item)...)
		}
	}
	return files
}

// LookBack is among how many more entries than n the newest n episodes are looked for.
const LookBack = 100

// NewestEpisodes returns the episodes of the first n entries that have any, which are
// given newest first. So that no episode is passed over when more than n come at once, it
// adds those that have arrived within [followup.RetryFor] and follow one that was had.
func NewestEpisodes(entries []*entry.Entry, n int, had func(File) bool, now time.Time) (files []File) {
	var between []File
	for _, e := range entries {
		episodes := Episodes(&e.Item)
		if len(episodes) == 0 {
			continue
		}
		if n--; n >= 0 {
			files = append(files, episodes...)
			continue
		}
		if slices.ContainsFunc(episodes, had) {
			files, between = append(files, between...), nil
		}
		if e.Backlog || now.Sub(e.FirstSeen) > followup.RetryFor {
			break
		}
		between = append(between, episodes...)
	}
	return files
}
