package web

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/rssd-dev/rssd"
)

var copyName = regexp.MustCompile(`^[0-9a-f]{32}\.[a-z0-9]+$`)

// media sends the kept copy of a picture or an episode, or a range of it.
func (h *Handler) media(w http.ResponseWriter, r *http.Request) error {
	feed, name := r.PathValue("feed"), r.PathValue("file")
	kind := rssd.CopyType(name)
	if feed != rssd.FeedName(feed) || !copyName.MatchString(name) || kind == "" {
		return rssd.ErrNotFound
	}
	// The folder may be a link to a larger disk, but no file may lead out of it.
	folder, err := os.OpenRoot(filepath.Join(h.Root, "store", feed, "media"))
	if err != nil {
		return rssd.ErrNotFound
	}
	defer folder.Close()
	info, err := folder.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return rssd.ErrNotFound
	}
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()

	w.Header().Set("Content-Type", kind)
	w.Header().Set("Cache-Control", "private, max-age=86400")
	if kind == "image/svg+xml" { // opened by itself, it would be a page of ours
		w.Header().Set("Content-Security-Policy", "default-src 'none'; img-src data:; sandbox")
	}
	http.NewResponseController(w).SetWriteDeadline(time.Time{}) // a player reads only as fast as it plays
	http.ServeContent(w, r, "", info.ModTime(), file)
	return nil
}
