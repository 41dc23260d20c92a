package rssd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/rssd-dev/rssd/storefs"
)

// Subscriptions reads a root's feeds.d. It needs no lock, and writes nothing.
//
// The valid subscriptions are sorted by Name, and have Name and File set. Any
// other field that a file leaves out stays zero. Each file that cannot be used
// is in invalid, and costs no other file. The error concerns the folder as a
// whole: it wraps [ErrNoRoot] if there is none.
func Subscriptions(root string) (valid []Subscription, invalid []*FileError, err error) {
	parsed, invalid, err := readSubscriptionFiles(root)
	valid, clashing := withoutClashes(parsed)
	invalid = append(invalid, clashing...)
	slices.SortFunc(invalid, func(a, b *FileError) int { return strings.Compare(a.Path, b.Path) })
	return valid, invalid, err
}

// readSubscriptionFiles reads each file in feeds.d by itself, in the order of
// their names. Two of the results may claim the same Name.
func readSubscriptionFiles(root string) (parsed []Subscription, invalid []*FileError, err error) {
	dir := filepath.Join(root, storefs.SubscriptionsDir)
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil, fmt.Errorf("%s: %w", root, ErrNoRoot)
	} else if err != nil {
		return nil, nil, err
	}
	files = slices.DeleteFunc(files, func(file fs.DirEntry) bool {
		_, ok := defaultFeedName(file.Name())
		return !ok || file.IsDir()
	})
	subs, errs := make([]Subscription, len(files)), make([]error, len(files))
	inParallel(len(files), func(i int) { subs[i], errs[i] = readSubscription(filepath.Join(dir, files[i].Name())) })

	parsed = subs[:0]
	for i, file := range files {
		switch sub, err := subs[i], errs[i]; {
		case errors.Is(err, fs.ErrNotExist): // deleted since the listing
		case err != nil:
			invalid = append(invalid, invalidSubscription(file.Name(), err))
		default:
			name, _ := defaultFeedName(file.Name())
			sub.Name, sub.File = cmp.Or(sub.Name, name), file.Name()
			parsed = append(parsed, sub)
		}
	}
	return parsed, invalid, nil
}

// defaultFeedName returns the name that a file in feeds.d gives its feed, and
// whether it is a subscription file at all.
func defaultFeedName(file string) (string, bool) {
	ext := filepath.Ext(file)
	if strings.HasPrefix(file, ".") || !strings.EqualFold(ext, ".xml") {
		return "", false
	}
	return storefs.FeedName(strings.TrimSuffix(file, ext)), true
}

func readSubscription(path string) (Subscription, error) {
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		// The target of a link may be on a disk that is not mounted: that retires nothing.
		if target, linkErr := os.Readlink(path); linkErr == nil && errors.Is(err, fs.ErrNotExist) {
			return Subscription{}, fmt.Errorf("a link to %s, which does not exist", target)
		}
		return Subscription{}, errors.Unwrap(err)
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return Subscription{}, cmp.Or(err, errors.New("not a regular file"))
	}
	doc, err := io.ReadAll(io.LimitReader(f, maxSubscriptionSize+1))
	if err != nil {
		return Subscription{}, err
	}
	return decodeSubscription(doc)
}

// withoutClashes sorts subscriptions by name, and sets apart all those that
// share one. It leaves parsed as it is.
func withoutClashes(parsed []Subscription) (valid []Subscription, invalid []*FileError) {
	claims := make(map[string][]string, len(parsed))
	for _, sub := range parsed {
		claims[sub.Name] = append(claims[sub.Name], sub.File)
	}
	valid = make([]Subscription, 0, len(parsed))
	for _, sub := range parsed {
		files := claims[sub.Name]
		if len(files) == 1 {
			valid = append(valid, sub)
			continue
		}
		other := files[0]
		if other == sub.File {
			other = files[1]
		}
		invalid = append(invalid, invalidSubscription(sub.File, fmt.Errorf("the name %q is claimed by %s too", sub.Name, other)))
	}
	slices.SortFunc(valid, func(a, b Subscription) int { return strings.Compare(a.Name, b.Name) })
	return valid, invalid
}

func invalidSubscription(file string, err error) *FileError {
	return &FileError{Path: storefs.SubscriptionsDir + "/" + file, Err: err}
}
