package greader

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/rssd-dev/rssd/cmd/rss/internal/fault"
)

const (
	maxBody = 1 << 20 // in bytes

	// Each entry is tried against each stream, so all parameters but the ids of
	// items have tighter limits.
	maxParameters    = 200
	maxParameterText = 16 << 10 // in bytes, of all together
)

// parseForm fills r.Form from the address, and from a body of up to limit bytes.
func parseForm(w http.ResponseWriter, r *http.Request, limit int64) error {
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	r.Form, r.PostForm = url.Values{}, url.Values{} // so net/http adds only the parts of a multipart form
	err := cmp.Or(parseBody(r), addParameters(r.Form, r.URL.RawQuery))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fault.Refusef(http.StatusRequestEntityTooLarge, "A request may have %d bytes at most.", limit)
	}
	if err != nil {
		return fault.Refusef(http.StatusBadRequest, "The parameters cannot be read: %v.", err)
	}
	count, size := 0, 0
	for name, values := range r.Form {
		if name != "i" {
			count, size = count+len(values), size+len(strings.Join(values, ""))
		}
	}
	if count > maxParameters || size > maxParameterText {
		return fault.Refusef(http.StatusBadRequest, "Besides i, a request may have %d parameters and %d bytes at most.", maxParameters, maxParameterText)
	}
	return nil
}

// parseBody takes both encodings of a form. None is large enough to go to a file.
func parseBody(r *http.Request) error {
	if err := r.ParseMultipartForm(maxBody); !errors.Is(err, http.ErrNotMultipart) {
		return err
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	return addParameters(r.Form, string(body))
}

// addParameters takes what FreshRSS takes. [url.ParseQuery] would refuse a
// semicolon, as in a password, and an app that marks a page of 10,000 ids at once.
func addParameters(form url.Values, encoded string) error {
	for pair := range strings.SplitSeq(encoded, "&") {
		name, value, _ := strings.Cut(pair, "=")
		name, errName := url.QueryUnescape(name)
		value, errValue := url.QueryUnescape(value)
		if err := cmp.Or(errName, errValue); err != nil {
			return err
		}
		if value != "" { // apps send "c=" for the first page
			form.Add(name, value)
		}
	}
	return nil
}
