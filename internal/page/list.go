package page

// List returns the posts that a page lists.
func List(body []byte, contentType, url string, o Options) (Page, error) {
	d, err := parse(body, contentType, url)
	if err != nil {
		return Page{}, err
	}
	if d.needsScript() {
		return Page{}, ErrNeedsScript
	}
	return Page{}, ErrNoList
}
