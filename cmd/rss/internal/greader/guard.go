package greader

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/rssd-dev/rssd/cmd/rss/internal/fault"
	"github.com/rssd-dev/rssd/cmd/rss/internal/login"
)

func (h *Handler) login(w http.ResponseWriter, r *http.Request) error {
	if err := parseForm(w, r, login.MaxBody); err != nil {
		return err
	}
	token, err := h.guard.Login(r.Context(), r.Form.Get("Passwd"))
	switch {
	case errors.Is(err, login.ErrWrong):
		h.warn(fmt.Errorf("a wrong password came from %s", r.RemoteAddr))
		return fault.Refusef(http.StatusUnauthorized, "Error=BadAuthentication")
	case err != nil:
		return fault.Refusef(http.StatusTooManyRequests, "There were too many wrong passwords. Try again later.")
	case r.Form.Get("output") == "json":
		return sendJSON(w, object{"SID": token, "LSID": token, "Auth": token})
	}
	return sendText(w, fmt.Sprintf("SID=%s\nLSID=%[1]s\nAuth=%[1]s\n", token))
}

func (h *Handler) authorize(w http.ResponseWriter, r *http.Request) error {
	if h.guard.Admits(strings.TrimPrefix(r.Header.Get("Authorization"), "GoogleLogin auth=")) {
		return nil
	}
	w.Header().Set("Google-Bad-Token", "true")          // as FreshRSS says it
	w.Header().Set("X-Reader-Google-Bad-Token", "true") // and Miniflux
	return fault.Refusef(http.StatusUnauthorized, "Unauthorized. Log in with an app that speaks the Google Reader API.")
}

// editToken gives what apps send back as T with each change. It once kept other
// sites from using a browser's cookie. There is no cookie here, and FeedMe and
// RSS Guard send no T, so it is no secret and is never checked.
func (h *Handler) editToken(w http.ResponseWriter, _ *http.Request) error {
	const length = 57 // that of Google's, which some apps insist on
	return sendText(w, strings.Repeat("Z", length))
}

func (h *Handler) userInfo(w http.ResponseWriter, _ *http.Request) error {
	return sendJSON(w, object{"userId": "1", "userProfileId": "1", "userName": "rss", "userEmail": "rss"})
}
