package gate

import (
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"strings"
	"sync"

	"github.com/rssd-dev/rssd/cmd/rss/internal/login"
)

//go:embed login.html
var loginSource string

var loginPage = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(loginSource)) })

func (g *Gate) login(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	r.Body = http.MaxBytesReader(w, r.Body, login.MaxBody)
	back := Local(r.FormValue("back"))

	status, problem := http.StatusOK, ""
	if password, given := g.passwordOf(r); given {
		token, err := g.guard.Login(r.Context(), password)
		switch {
		case err == nil:
			SetCookie(w, r, cookieName(r), token)
			http.Redirect(w, r, back, http.StatusSeeOther)
			return
		case !errors.Is(err, login.ErrWrong):
			status, problem = http.StatusTooManyRequests, "There were too many wrong passwords. Try again later."
		case g.links != nil:
			status, problem = http.StatusForbidden, "This link has been used or has expired. If you share this machine and rss web has only just opened it, start rss web again."
		default:
			g.warn(fmt.Errorf("a wrong password came from %s", r.RemoteAddr))
			status, problem = http.StatusForbidden, "That is not the password."
		}
	}
	if r.Method != http.MethodPost && g.admits(r) {
		http.Redirect(w, r, back, http.StatusSeeOther)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	loginPage().Execute(w, struct {
		Back, Problem string
		ByLink        bool
	}{back, problem, g.links != nil}) // it fails only if the browser has gone
}

// passwordOf never takes a user's own password from an address, which logs and histories keep.
func (g *Gate) passwordOf(r *http.Request) (_ string, given bool) {
	if g.links != nil {
		key := r.FormValue("key")
		return g.links.redeem(key), key != ""
	}
	return r.PostFormValue("password"), r.Method == http.MethodPost
}

func logout(w http.ResponseWriter, r *http.Request) {
	SetCookie(w, r, cookieName(r), "")
	// Not "cookies", which would log the user out of every site of the domain.
	w.Header().Set("Clear-Site-Data", `"cache", "storage"`)
	http.Redirect(w, r, "/login", http.StatusSeeOther)
}

func (g *Gate) admits(r *http.Request) bool {
	for _, c := range r.CookiesNamed(cookieName(r)) {
		if g.guard.Admits(c.Value) {
			return true
		}
	}
	return false
}

// cookieName has the port in it, since servers on one host share their cookies.
func cookieName(r *http.Request) string { return "rss" + hostOf(r).Port() }

// SetCookie sets one that scripts cannot read, for as long as browsers allow. An empty value deletes it.
func SetCookie(w http.ResponseWriter, r *http.Request, name, value string) {
	age := 400 * 24 * 60 * 60
	if value == "" {
		age = -1
	}
	// The browser's Origin tells of TLS even if a proxy does not.
	secure := r.TLS != nil || strings.HasPrefix(r.Header.Get("Origin"), "https:") ||
		strings.HasPrefix(r.Header.Get("X-Forwarded-Proto"), "https") || strings.Contains(r.Header.Get("Forwarded"), "proto=https")
	http.SetCookie(w, &http.Cookie{Name: name, Value: value, Path: "/", MaxAge: age, HttpOnly: true, Secure: secure, SameSite: http.SameSiteLaxMode})
}
