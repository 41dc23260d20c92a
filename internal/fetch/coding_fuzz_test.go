package fetch

import (
	"bytes"
	"io"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

// FuzzCodings wants a document back whether it was packed as its header says or not at all.
func FuzzCodings(f *testing.F) {
	packer, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	f.Add([]byte("<rss><channel><title>Tides, tides, tides</title></channel></rss>"))
	f.Add(packer.EncodeAll([]byte("<feed>Tides, tides, tides, tides</feed>"), nil))
	f.Fuzz(func(t *testing.T, doc []byte) {
		unpacked := func(body []byte, coding string) ([]byte, error) {
			r, err := decoded(bytes.NewReader(body), []string{coding})
			if err != nil {
				return nil, err
			}
			return io.ReadAll(io.LimitReader(r, 1<<20))
		}
		var br bytes.Buffer
		w := brotli.NewWriterOptions(&br, brotli.WriterOptions{Quality: len(doc) % 6, LGWin: 10 + len(doc)%13})
		w.Write(doc)
		w.Close()
		for coding, packed := range map[string][]byte{"br": br.Bytes(), "zstd": packer.EncodeAll(doc, nil)} {
			asIs, _ := unpacked(doc, coding)
			if !bytes.HasPrefix(doc, []byte("<")) || !isText(doc) {
				continue
			}
			if got, err := unpacked(packed, coding); err != nil || !bytes.Equal(got, doc) || !bytes.Equal(asIs, doc) {
				t.Errorf("%s: %q gives %q, %v, and unpacked %q", coding, packed, got, err, asIs)
			}
		}
	})
}
