// Podcast downloads the episodes of the last 30 days, into a folder for each
// feed. Run it from cron. An episode that you delete stays deleted.
//
//	podcast ROOT ~/Podcasts
package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: podcast ROOT FOLDER")
	}
	if err := run(os.Stdout, os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, root, folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(folder, ".lock")) // cron may start a run before the last has ended
	if locked, err := lock.TryLock(); !locked {
		return fmt.Errorf("%s: %w", folder, cmp.Or(err, rssd.ErrLocked))
	}
	defer lock.Unlock()
	ledger, err := os.OpenFile(filepath.Join(folder, ".fetched"), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer ledger.Close()
	text, err := io.ReadAll(ledger)
	if err != nil {
		return err
	}
	// It has ids, as an edit may change the URL, and URLs, as a rerun has a new id.
	fetched := strings.Fields(string(text))

	var failures error // one episode costs no other
	for e, err := range rssd.NewReader(os.DirFS(root)).Entries(rssd.Query{Since: time.Now().AddDate(0, 0, -30)}) {
		url, ext := episode(e.Enclosures)
		if url == "" || slices.Contains(fetched, e.ID) || slices.Contains(fetched, url) {
			failures = errors.Join(failures, err)
			continue
		}
		// The entry's own name is safe, and sorts by date. The server has no say.
		stub, _ := rssd.StubOf(&e)
		file := filepath.Join(folder, stub.Feed, string(stub.Stem)+ext)
		if err := download(url, file, filepath.Join(folder, ".part")); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", e.Path, err))
			continue
		}
		if _, err := fmt.Fprintln(ledger, e.ID, url); err != nil {
			return err
		}
		fetched = append(fetched, e.ID, url)
		fmt.Fprintln(out, file)
	}
	return failures
}

// episode picks the first audio or video. Any more are, as a rule, other formats.
func episode(enclosures []entry.Enclosure) (url, ext string) {
	formats := map[string]string{
		"audio/mpeg": ".mp3", "audio/mp3": ".mp3", "audio/mp4": ".m4a", "audio/x-m4a": ".m4a",
		"audio/aac": ".aac", "audio/ogg": ".ogg", "audio/opus": ".opus", "video/mp4": ".mp4",
	}
	for _, file := range enclosures {
		mediaType, _, _ := strings.Cut(strings.ToLower(file.Type), ";")
		address, _, _ := strings.Cut(strings.ToLower(file.URL), "?")
		if ext := formats[mediaType]; ext != "" {
			return file.URL, ext
		}
		for _, ext := range formats {
			if ext == path.Ext(address) {
				return file.URL, ext
			}
		}
	}
	return "", ""
}

// download gives the file its name only once it is whole and on the disk.
func download(url, file, part string) error {
	if _, err := os.Stat(file); err == nil {
		return nil // the last run was killed before it could note that
	}
	resp, err := (&http.Client{Timeout: time.Hour}).Get(url)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if kind := resp.Header.Get("Content-Type"); resp.StatusCode != http.StatusOK || strings.HasPrefix(kind, "text/html") {
		return fmt.Errorf("no episode: HTTP status %d, %q", resp.StatusCode, kind)
	}
	f, err := os.Create(part)
	if err != nil {
		return err
	}
	defer os.Remove(part)
	_, err = io.Copy(f, http.MaxBytesReader(nil, resp.Body, 4<<30)) // a live stream has no end
	if err := errors.Join(err, f.Sync(), f.Close(), os.MkdirAll(filepath.Dir(file), 0o777)); err != nil {
		return err
	}
	return os.Rename(part, file)
}
