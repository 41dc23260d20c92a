// Package compress gzips a server's answers.
package compress

import (
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzhttp"
)

// Text compresses the text that next sends, for clients that accept gzip. It leaves
// alone media, answers under 1 KiB, and requests for a range.
func Text(next http.Handler) http.Handler {
	wrap, err := gzhttp.NewWrapper(gzhttp.ContentTypeFilter(isText), gzhttp.EnableZstd(false))
	if err != nil {
		panic(err) // the options are constant
	}
	compressed := wrap(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Range") != "" {
			next.ServeHTTP(w, r)
		} else {
			compressed.ServeHTTP(w, r)
		}
	})
}

func isText(contentType string) bool {
	name, _, _ := strings.Cut(contentType, ";")
	return strings.HasPrefix(name, "text/") || strings.HasSuffix(name, "json") || strings.HasSuffix(name, "xml")
}
