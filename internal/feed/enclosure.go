package feed

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

// A file is an enclosure before it is cleaned.
type file struct {
	url               text
	mediaType, length string
	duration          time.Duration
	description       string
}

// maxDuration is longer than any recording.
const maxDuration = 1000 * time.Hour

// enclosures returns the files whose addresses are safe to keep.
func enclosures(files []file, base string) (list []entry.Enclosure) {
	for _, f := range files {
		e := entry.Enclosure{URL: f.url.url(base), Type: semantic.Line(f.mediaType), Description: semantic.Line(f.description)}
		if length, err := strconv.ParseInt(f.length, 10, 64); err == nil && length > 0 {
			e.Length = length
		}
		if f.duration > 0 && f.duration <= maxDuration {
			e.Duration = f.duration.Round(time.Second)
		}
		if e.URL != "" {
			list = append(list, e)
		}
	}
	return list
}

// joinRepeated returns each file once, with all that is stated about it.
func joinRepeated(files []entry.Enclosure) (list []entry.Enclosure) {
	position := map[string]int{}
	for _, f := range files {
		if _, seen := position[f.URL]; !seen {
			position[f.URL] = len(list)
			list = append(list, f)
		}
		first := &list[position[f.URL]]
		first.Type, first.Length = cmp.Or(first.Type, f.Type), cmp.Or(first.Length, f.Length)
		first.Duration, first.Description = cmp.Or(first.Duration, f.Duration), cmp.Or(first.Description, f.Description)
	}
	return list
}

func isFlashPlayer(e entry.Enclosure) bool { return isFlash(e.Type, e.URL) }

func (f file) isFlashPlayer() bool { return isFlash(f.mediaType, f.url.value()) }

func isFlash(mediaType, url string) bool {
	path, _, _ := strings.Cut(url, "?")
	return strings.Contains(strings.ToLower(mediaType), "shockwave-flash") || strings.HasSuffix(strings.ToLower(path), ".swf")
}

// describeFirst gives the first file the description that stands beside them
// all, unless it has its own. The others are most often the same in other sizes.
func describeFirst(files []file, description field) {
	if i := slices.IndexFunc(files, func(f file) bool { return !f.isFlashPlayer() }); i >= 0 && files[i].description == "" {
		files[i].description = description.prose().line()
	}
}

// timeEpisode gives a podcast's duration to the file that is the episode: the
// first of audio or video, else the first that is no picture.
func timeEpisode(files []file, duration time.Duration) {
	is := func(f file, kind string) bool { return strings.HasPrefix(strings.ToLower(f.mediaType), kind) }
	i := slices.IndexFunc(files, func(f file) bool { return is(f, "audio") || is(f, "video") })
	if i < 0 {
		i = slices.IndexFunc(files, func(f file) bool { return !is(f, "image") })
	}
	if i >= 0 {
		files[i].duration = cmp.Or(files[i].duration, duration)
	}
}

var longUnits = strings.NewReplacer(" ", "", "hours", "h", "hour", "h", "minutes", "m", "mins", "m", "min", "m", "seconds", "s", "sec", "s")

// parseDuration reads "3723", "62:03", "1:02:03.5" or "1h 2 min". Anything else is 0.
func parseDuration(s string) time.Duration {
	s = longUnits.Replace(strings.ToLower(s))
	if !strings.ContainsAny(s, "hms") {
		parts := strings.SplitN(s, ":", 3)
		s = ""
		for i, unit := range []string{"h", "m", "s"}[3-len(parts):] {
			s += parts[i] + unit
		}
	}
	duration, _ := time.ParseDuration(s)
	return duration
}
