package web

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/fault"
	"github.com/rssd-dev/rssd/cmd/rss/internal/gate"
)

// picturesCookie holds a setting of one browser, since a phone may want another than a desk.
const picturesCookie = "rss_pictures"

// showsPictures reports whether those of other hosts are to load.
func showsPictures(r *http.Request) bool {
	cookie, err := r.Cookie(picturesCookie)
	return err != nil || cookie.Value != "off"
}

func (h *Handler) settingsPage(w http.ResponseWriter, r *http.Request) error {
	if _, err := h.look(lately); err != nil {
		return err
	}
	return h.show(w, r, page{Title: "Settings", Template: "settings", Data: struct {
		Pictures bool
		Searches []rssd.SavedSearch
		Mutes    []rssd.Mute
	}{showsPictures(r), h.Marks.SavedSearches(), h.Marks.Mutes()}})
}

func (h *Handler) changeSettings(w http.ResponseWriter, r *http.Request) error {
	value := ""
	if r.PostFormValue("pictures") == "off" {
		value = "off"
	}
	gate.SetCookie(w, r, picturesCookie, value)
	return goBack(w, r, "/settings")
}

// changeSaved saves or mutes a search, or ends that.
func (h *Handler) changeSaved(w http.ResponseWriter, r *http.Request) (err error) {
	name, query := strings.TrimPrefix(strings.TrimSpace(r.PostFormValue("name")), "@"), r.PostFormValue("q")
	back := "/settings"
	switch r.PostFormValue("do") {
	case "save":
		err, back = h.Marks.SaveSearch(name, query), searchAddress("@"+name)
	case "remove":
		err = h.Marks.RemoveSearch(name)
	case "mute":
		var until time.Time
		if days, _ := strconv.Atoi(r.PostFormValue("days")); days > 0 {
			until = time.Now().AddDate(0, 0, min(days, 36500))
		}
		err = h.Marks.Mute(query, until)
	case "unmute":
		err = h.Marks.Unmute(query)
	default:
		err = fault.Refusef(http.StatusBadRequest, "A search can be saved, removed, muted or unmuted.")
	}
	if err != nil {
		return err
	}
	return goBack(w, r, back)
}
