package storefs

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"strings"
)

// MediaDir returns the folder of the copies of a feed's pictures and episodes. A
// copy is named "<key>.<extension>". What is hidden there is the writer's alone.
func MediaDir(feed string) string { return FeedDir(feed) + "/media" }

const mediaKeySize = 32

// MediaKey returns the name, less its extension, of the copy of an address as an
// entry's file has it: the first 32 hex digits of its SHA-256.
func MediaKey(address string) string {
	sum := sha256.Sum256([]byte(address))
	return hex.EncodeToString(sum[:mediaKeySize/2])
}

// ParseMediaName returns the key in a file's name, and whether it is that of a copy.
func ParseMediaName(file string) (key string, ok bool) {
	key, extension, _ := strings.Cut(file, ".")
	return key, len(key) == mediaKeySize && strings.Trim(key, "0123456789abcdef") == "" &&
		extension != "" && strings.Trim(extension, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

// MediaFiles returns the file names of a feed's copies, by their keys.
func MediaFiles(fsys fs.FS, feed string) (map[string]string, error) {
	files, err := readNames(fsys, MediaDir(feed))
	copies := make(map[string]string, len(files))
	for _, file := range files {
		if key, ok := ParseMediaName(file); ok {
			copies[key] = file
		}
	}
	return copies, err
}
