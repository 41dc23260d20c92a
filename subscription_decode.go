package rssd

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

// maxSubscriptionSize is the limit on a subscription file, in bytes.
const maxSubscriptionSize = 64 << 10

// decodeSubscription reads a subscription file. Name stays empty unless the
// file has a <name>.
func decodeSubscription(file []byte) (Subscription, error) {
	if len(file) > maxSubscriptionSize {
		return Subscription{}, fmt.Errorf("too large: a subscription may have %d KiB at most; a list of feeds is for rssd import", maxSubscriptionSize>>10)
	}
	settings, err := readSettings(file)
	if err != nil {
		return Subscription{}, err
	}
	var sub Subscription
	seen := map[string]bool{}
	for _, el := range settings {
		name := strings.ToLower(el.name)
		err := sub.set(el)
		if err == nil && seen[name] && !slices.Contains([]string{"tag", "skip", "only", "header"}, name) {
			err = fmt.Errorf("<%s> is given twice", el.name)
		}
		if err != nil {
			return Subscription{}, &lineError{el.line, err}
		}
		seen[name] = true
	}
	if sub.URL == "" {
		return Subscription{}, errors.New("no <url>: a subscription needs the URL of its feed")
	}
	sub.Tags = distinctTags(sub.Tags)
	return sub, nil
}

// set applies one element to the subscription.
func (s *Subscription) set(el setting) (err error) {
	el.text = strings.TrimSpace(el.text)
	switch strings.ToLower(el.name) {
	case "url":
		if s.URL = el.text; s.URL != "" {
			_, err = parseFeedURL(s.URL)
		}
	case "name":
		if el.text != "" {
			s.Name = storefs.FeedName(el.text)
		}
	case "title":
		s.Title = strings.Join(strings.Fields(el.text), " ")
	case "tag":
		s.Tags = append(s.Tags, strings.Join(strings.Fields(el.text), " "))
	case "interval":
		s.Interval, err = ParseInterval(el.text)
	case "fulltext":
		s.FullText, err = el.boolean()
	case "identity":
		s.Identity = entry.Basis(strings.ToLower(el.text))
		if !slices.Contains([]entry.Basis{entry.BasisGUID, entry.BasisLink, entry.BasisContent}, s.Identity) {
			err = el.mustBe("guid, link or content")
		}
	case "max-new":
		s.MaxNew, err = el.count()
	case "max-revisions":
		s.MaxRevisions, err = el.count()
	case "skip":
		return el.appendFilter(&s.Skip)
	case "only":
		return el.appendFilter(&s.Only)
	case "header":
		return el.appendHeader(&s.Headers)
	default:
		return fmt.Errorf("unknown element <%s>: there are url, name, title, interval, tag, fulltext, skip, only, header, identity, max-new and max-revisions", el.name)
	}
	if _, attrErr := el.attributes(); attrErr != nil {
		return attrErr
	}
	return err
}

// attributes returns the values of the known attributes, and refuses others.
func (el setting) attributes(known ...string) (map[string]string, error) {
	values := map[string]string{}
	for _, attr := range el.attrs {
		name := strings.ToLower(attr.Name.Local)
		if name == "xmlns" || attr.Name.Space == "xmlns" || attr.Name.Space == "xsi" {
			continue
		}
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("<%s> has the unknown attribute %q", el.name, attr.Name.Local)
		}
		if _, twice := values[name]; twice {
			return nil, fmt.Errorf("<%s> has the attribute %q twice", el.name, name)
		}
		values[name] = strings.TrimSpace(attr.Value)
	}
	return values, nil
}

func (el setting) mustBe(what string) error {
	return fmt.Errorf("<%s> must be %s, not %q", el.name, what, el.text)
}

func (el setting) boolean() (bool, error) {
	switch strings.ToLower(el.text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, el.mustBe("true or false")
}

func (el setting) count() (int, error) {
	n, err := strconv.Atoi(el.text)
	if err != nil || n < 1 {
		return 0, el.mustBe("a whole number from 1 up, in digits alone")
	}
	return n, nil
}

func (el setting) appendFilter(filters *[]Filter) error {
	attrs, err := el.attributes("field")
	if err != nil {
		return err
	}
	field := strings.ToLower(attrs["field"])
	if field != "" && !slices.Contains(filterFields, field) {
		return fmt.Errorf("<%s> has the unknown field %q: there are %s", el.name, field, strings.Join(filterFields, ", "))
	}
	if el.text == "" {
		return fmt.Errorf("<%s> has no pattern", el.name)
	}
	pattern, err := regexp.Compile(el.text)
	if err != nil {
		return fmt.Errorf("<%s> has a bad pattern: %w", el.name, err)
	}
	*filters = append(*filters, Filter{field, pattern})
	return nil
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// appendHeader quotes nothing that is wrong: it may be a secret in the wrong place.
func (el setting) appendHeader(headers *[]Header) error {
	attrs, err := el.attributes("name", "env")
	h := Header{Name: attrs["name"], Value: el.text, Env: strings.TrimPrefix(attrs["env"], "$")}
	switch {
	case err != nil:
		return err
	case !httpguts.ValidHeaderFieldName(h.Name):
		return errors.New(`<header> needs a valid name with no colon or space, as in name="Authorization"`)
	case (h.Value == "") == (h.Env == ""):
		return fmt.Errorf("the header %s needs either a value or an env attribute, and not both", h.Name)
	case !httpguts.ValidHeaderFieldValue(h.Value):
		return fmt.Errorf("the value of the header %s holds a line break or control character", h.Name)
	case h.Env != "" && !variableName.MatchString(h.Env):
		return fmt.Errorf("the env attribute of the header %s must be the name of an environment variable", h.Name)
	}
	*headers = append(*headers, h)
	return nil
}

// distinctTags drops empty tags, and repeats in any letter case.
func distinctTags(tags []string) []string {
	var distinct []string
	seen := map[string]bool{"": true}
	for _, tag := range tags {
		if key := strings.ToLower(tag); !seen[key] {
			distinct, seen[key] = append(distinct, tag), true
		}
	}
	return distinct
}
