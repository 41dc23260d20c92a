package main

import (
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"time"
)

// An edition is what all feeds say at one time, by path. It is built
// beforehand, so that serving takes little from the program that is measured.
type edition map[string]response

type response struct {
	body []byte
	etag string
}

// newEdition has the posts from first up to end of each source.
func newEdition(sources []source, first, end int) edition {
	e := edition{}
	for _, s := range sources {
		e["/"+s.name()] = newResponse(s.document(first, end))
	}
	return e
}

func newResponse(body []byte) response {
	return response{body, fmt.Sprintf(`"%08x"`, crc32.ChecksumIEEE(body))}
}

// A server serves an edition on loopback. Each of its ports stands for a host.
type server struct {
	latency     time.Duration
	hosts       []*httptest.Server
	edition     atomic.Pointer[edition]
	notModified atomic.Int64 // answers with that status, since publish
}

func newServer(latency time.Duration) *server {
	s := &server{latency: latency, hosts: make([]*httptest.Server, 100)}
	s.publish(edition{})
	for i := range s.hosts {
		s.hosts[i] = httptest.NewServer(s)
	}
	return s
}

func (s *server) close() {
	for _, host := range s.hosts {
		host.Close()
	}
}

func (s *server) publish(e edition) {
	s.edition.Store(&e)
	s.notModified.Store(0)
}

func (s *server) url(src source) string {
	return s.hosts[src.number%len(s.hosts)].URL + "/" + src.name()
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	time.Sleep(s.latency)
	answer, ok := (*s.edition.Load())[r.URL.Path]
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("ETag", answer.etag)
	if r.Header.Get("If-None-Match") == answer.etag {
		s.notModified.Add(1)
		w.WriteHeader(http.StatusNotModified)
		return
	}
	w.Header().Set("Content-Type", "application/xml; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(answer.body)))
	w.Write(answer.body)
}
