package greader

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// maxBody is the size of the largest request, in bytes.
const maxBody = 1 << 20

// parseForm fills r.Form from the body and the address.
func parseForm(r *http.Request) error {
	r.Form, r.PostForm = url.Values{}, url.Values{} // so net/http adds only the parts of a multipart form
	err := cmp.Or(parseBody(r), addParameters(r.Form, r.URL.RawQuery))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refusef(http.StatusRequestEntityTooLarge, "A request may have %d bytes at most.", maxBody)
	}
	if err != nil {
		return refusef(http.StatusBadRequest, "The parameters cannot be read: %v.", err)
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
