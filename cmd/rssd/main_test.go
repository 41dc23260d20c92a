package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"rssd": main}) }

// TestScripts runs testdata/*.txtar. Each script has the root $WORK/root, a free
// $PORT, and at $SITE a server of $WORK/site, where /status/N answers with that
// status, /picky/ answers 406 unless HTML is accepted, and /lasting/ expires in six hours.
// SITE in its files is that address too.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup:               setUp,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"await": await, "listening": listening, "sql": runSQL, "marked": marked},
	})
}

func setUp(env *testscript.Env) error {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/lasting/") {
			w.Header().Set("Expires", time.Now().Add(6*time.Hour).UTC().Format(http.TimeFormat))
		}
		if strings.HasPrefix(r.URL.Path, "/picky/") && !strings.Contains(r.Header.Get("Accept"), "text/html") {
			w.WriteHeader(http.StatusNotAcceptable)
		} else if status, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/status/")); err == nil {
			w.Header().Set("Retry-After", "600")
			w.WriteHeader(status)
		} else if page, err := os.ReadFile(filepath.Join(env.WorkDir, "site", r.URL.Path)); err == nil {
			w.Write(page)
		} else {
			http.NotFound(w, r)
		}
	}))
	env.Defer(site.Close)
	port, err := freePort()
	if err != nil {
		return err
	}
	env.Setenv("PORT", port)
	env.Setenv("SITE", site.URL)
	env.Setenv("HOST", site.Listener.Addr().String())
	env.Setenv("HOME", env.WorkDir)
	env.Setenv("RSSD_ROOT", filepath.Join(env.WorkDir, "root"))

	return filepath.WalkDir(env.WorkDir, func(path string, file os.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(strings.ReplaceAll(string(content), "SITE", site.URL)), 0o666)
	})
}

var portsTried atomic.Int32

// freePort looks below the ports that the kernel gives out, so that no other test
// is given this one before its script listens on it.
func freePort() (port string, err error) {
	for range 100 {
		port = fmt.Sprint(20000 + (os.Getpid()*100+int(portsTried.Add(1)))%10000)
		var free net.Listener
		if free, err = net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			return port, free.Close()
		}
	}
	return "", err
}

// await PATTERN FILE waits until the file matches.
func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[0])
	eventually(ts, func() bool {
		content, _ := os.ReadFile(ts.MkAbs(args[1]))
		return pattern.Match(content)
	})
}

// listening waits for a server on $PORT.
func listening(ts *testscript.TestScript, _ bool, _ []string) {
	eventually(ts, func() bool {
		conn, err := net.Dial("tcp", "127.0.0.1:"+ts.Getenv("PORT"))
		return err == nil && conn.Close() == nil
	})
}

func eventually(ts *testscript.TestScript, done func() bool) {
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("timed out")
		}
	}
}
