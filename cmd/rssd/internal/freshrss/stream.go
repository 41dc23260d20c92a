package freshrss

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// readStream reads one JSON file, an article at a time.
func (e *Export) readStream(ctx context.Context, r io.Reader) error {
	in := &io.LimitedReader{R: asUTF8(r), N: maxArticle}
	err := e.decodeStream(ctx, json.NewDecoder(in), in)
	_, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case in.N == 0:
		return fmt.Errorf("it is too large: an article has over %d MiB", maxArticle>>20)
	case malformed || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("it is damaged or cut off: %w", err)
	}
	return err
}

// decodeStream takes an object with an id and items, or the items alone.
func (e *Export) decodeStream(ctx context.Context, d *json.Decoder, in *io.LimitedReader) error {
	var id string
	items := func() error {
		for n := 1; d.More(); n++ {
			var raw json.RawMessage
			if err := errors.Join(ctx.Err(), d.Decode(&raw)); err != nil {
				return err
			}
			in.N = maxArticle
			it, err := parseItem(raw)
			if err != nil {
				return fmt.Errorf("article %d: %w", n, err)
			}
			// Only early exports leave it to the file to say so. Later ones put labelled articles there too.
			starred := it.isStarred() || strings.HasSuffix(id, "/starred") && !it.has("/")
			e.labelled = e.labelled || it.has("/label/") && it.Origin.FeedURL != "" // elsewhere, a label is a folder
			if err := e.add(raw, it, starred, strings.Contains(id, "/org.freshrss/feed/")); err != nil {
				return err
			}
		}
		_, err := d.Token()
		return err
	}

	start, err := d.Token()
	switch {
	case err != nil:
	case start == json.Delim('['):
		err = items()
	case start == json.Delim('{'):
		for err == nil && d.More() {
			var key, value json.Token
			if key, err = d.Token(); err != nil {
				break
			} else if key != "items" {
				if err = d.Decode(&value); key == "id" {
					id, _ = value.(string)
				}
			} else if value, err = d.Token(); value == json.Delim('[') {
				err = items()
			} else if err == nil {
				err = errors.New("its items are no list")
			}
		}
		if err == nil {
			_, err = d.Token()
		}
	default:
		err = errors.New("it is no list of articles")
	}
	if err != nil {
		return err
	}
	if _, err = d.Token(); err == nil { // to read on also checks a ZIP's checksum
		return errors.New("it is damaged: more follows its end")
	} else if err != io.EOF {
		return err
	}
	return nil
}
