package media

import (
	"bytes"
	"encoding/binary"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// HeadSize is how much of a file's start [Sniff] needs.
const HeadSize = 8 << 10

// A Format is a kind of picture, audio or video.
type Format struct {
	Extension string // without the dot
	Type      string // such as "image/png"
}

// IsPicture reports whether the format is neither audio nor video.
func (f Format) IsPicture() bool { return strings.HasPrefix(f.Type, "image/") }

// Formats are all that are kept. The first whose signature fits a file is its format.
var Formats = func() (all []Format) {
	for _, s := range signatures {
		all = append(all, s.Format)
	}
	return all
}()

var signatures = []struct {
	Format
	fits func(head []byte) bool
}{
	{Format{"jpg", "image/jpeg"}, at(0, "\xff\xd8\xff")},
	{Format{"png", "image/png"}, at(0, "\x89PNG\r\n\x1a\n")},
	{Format{"webp", "image/webp"}, riff("WEBP")},
	{Format{"gif", "image/gif"}, at(0, "GIF87a", "GIF89a")},
	{Format{"svg", "image/svg+xml"}, svgStart.Match},
	{Format{"avif", "image/avif"}, brand("avif", "avis")},
	{Format{"heic", "image/heic"}, brand("heic", "heix", "mif1")},
	{Format{"m4a", "audio/mp4"}, majorBrand("M4A ", "M4B ")},
	{Format{"mov", "video/quicktime"}, majorBrand("qt  ")},
	{Format{"mp4", "video/mp4"}, at(4, "ftyp")},
	{Format{"ico", "image/x-icon"}, at(0, "\x00\x00\x01\x00")},
	{Format{"jxl", "image/jxl"}, at(0, "\xff\x0a", "\x00\x00\x00\x0cJXL ")},
	{Format{"tif", "image/tiff"}, at(0, "II*\x00", "MM\x00*")},
	{Format{"bmp", "image/bmp"}, func(b []byte) bool { return at(0, "BM")(b) && at(15, "\x00\x00\x00")(b) }},
	{Format{"flac", "audio/flac"}, func(b []byte) bool { return at(0, "fLaC")(afterTag(b)) }},
	{Format{"aac", "audio/aac"}, func(b []byte) bool { return at(0, "\xff\xf1", "\xff\xf9", "\xff\xf0", "\xff\xf8")(afterTag(b)) }},
	{Format{"mp3", "audio/mpeg"}, isMP3},
	{Format{"opus", "audio/ogg"}, containing("OggS", "OpusHead")},
	{Format{"ogv", "video/ogg"}, containing("OggS", "\x80theora")},
	{Format{"ogg", "audio/ogg"}, at(0, "OggS")},
	{Format{"wav", "audio/wav"}, riff("WAVE")},
	{Format{"avi", "video/x-msvideo"}, riff("AVI ")},
	{Format{"webm", "video/webm"}, containing("\x1a\x45\xdf\xa3", "webm")},
	{Format{"mkv", "video/x-matroska"}, containing("\x1a\x45\xdf\xa3", "matroska")},
}

// FormatOf returns the format that the extension of a copy's name stands for, or the zero Format.
func FormatOf(file string) Format {
	for _, format := range Formats {
		if path.Ext(file) == "."+format.Extension {
			return format
		}
	}
	return Format{}
}

// Sniff tells the format of a file from its first [HeadSize] bytes.
func Sniff(head []byte) (_ Format, ok bool) {
	for _, s := range signatures {
		if s.fits(head) {
			return s.Format, true
		}
	}
	return Format{}, false
}

// SniffFile is [Sniff] for a file, of which so many bytes can be trusted.
func SniffFile(fsys fs.FS, name string, trusted int64) (Format, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return Format{}, err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, min(trusted, HeadSize)))
	format, ok := Sniff(head)
	if err == nil && !ok {
		err = ErrNotMedia
	}
	return format, err
}

// svgStart allows before the root only what XML does, so a page with a drawing in it is none.
var svgStart = regexp.MustCompile(`(?s)^\x{FEFF}?(\s|<\?[^>]*\?>|<!--([^-]|-[^-])*-->|<!DOCTYPE\s+svg[^\[>]*(\[[^\]]*\]\s*)?>)*<(\w+:)?svg[\s>/]`)

func at(offset int, texts ...string) func([]byte) bool {
	return func(b []byte) bool {
		for _, text := range texts {
			if len(b) >= offset && bytes.HasPrefix(b[offset:], []byte(text)) {
				return true
			}
		}
		return false
	}
}

func riff(form string) func([]byte) bool {
	return func(b []byte) bool { return at(0, "RIFF")(b) && at(8, form)(b) }
}

func containing(start, word string) func([]byte) bool {
	return func(b []byte) bool { return at(0, start)(b) && bytes.Contains(b[:min(len(b), 256)], []byte(word)) }
}

func majorBrand(names ...string) func([]byte) bool {
	return func(b []byte) bool { return at(4, "ftyp")(b) && at(8, names...)(b) }
}

// brand looks at all the brands that an ISO media file claims.
func brand(names ...string) func([]byte) bool {
	return func(b []byte) bool {
		for i := 8; at(4, "ftyp")(b) && i < len(b) && uint32(i) < binary.BigEndian.Uint32(b); i += 4 {
			if at(i, names...)(b) {
				return true
			}
		}
		return false
	}
}

// afterTag skips an ID3 tag.
func afterTag(b []byte) []byte {
	if len(b) < 10 || !at(0, "ID3")(b) {
		return b
	}
	return b[min(len(b), 10+(int(b[6])<<21|int(b[7])<<14|int(b[8])<<7|int(b[9]))):]
}

// isMP3 looks for a tag, or for the header of a frame of layer II or III. That
// leaves out the byte order mark of UTF-16, which would pass for layer I.
func isMP3(b []byte) bool {
	frame := bytes.TrimLeft(b, "\x00")
	if at(0, "ID3")(b) || len(frame) < 4 {
		return at(0, "ID3")(b)
	}
	version, layer, bitrate, frequency := frame[1]>>3&3, frame[1]>>1&3, frame[2]>>4, frame[2]>>2&3
	return frame[0] == 0xff && frame[1]>>5 == 7 && version != 1 && (layer == 1 || layer == 2) && bitrate != 15 && frequency != 3
}
