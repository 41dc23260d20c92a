package rssd

import (
	"slices"
	"sync"

	"github.com/rssd-dev/rssd/internal/fetch"
)

// A pool runs polls on a limited number of goroutines, in the order in which
// they come. A poll whose host is busy waits without taking a goroutine from
// the others. An idle pool has none.
type pool struct {
	workers sync.WaitGroup

	mu    sync.Mutex
	free  int      // goroutines that may yet be started
	ready []func() // polls that wait only for a goroutine
	lanes map[string]*lane
}

// A lane is the polls of one host.
type lane struct {
	admitted int // ready or fetching
	waiting  []func()
}

func newPool(size int) *pool { return &pool{free: size, lanes: map[string]*lane{}} }

// submit queues a poll; an urgent one goes before all others. The poll may call
// fetched to let the host's next one begin while it is still storing.
func (p *pool) submit(host string, urgent bool, poll func(fetched func())) {
	job := func() {
		fetched := sync.OnceFunc(func() { p.leave(host) })
		defer fetched()
		poll(fetched)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lanes[host] == nil {
		p.lanes[host] = &lane{}
	}
	switch l := p.lanes[host]; {
	case urgent:
		l.admitted++
		p.start(0, job)
	case l.admitted < fetch.PerHost:
		l.admitted++
		p.start(len(p.ready), job)
	default:
		l.waiting = append(l.waiting, job)
	}
}

func (p *pool) leave(host string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	l := p.lanes[host]
	if len(l.waiting) > 0 && l.admitted <= fetch.PerHost {
		p.start(len(p.ready), l.waiting[0])
		l.waiting = l.waiting[1:]
	} else if l.admitted--; l.admitted == 0 {
		delete(p.lanes, host)
	}
}

// start puts a job among the ready ones, at the given place.
func (p *pool) start(place int, job func()) {
	p.ready = slices.Insert(p.ready, place, job)
	if p.free > 0 {
		p.free--
		p.workers.Go(func() {
			for job := p.take(); job != nil; job = p.take() {
				job()
			}
		})
	}
}

// take returns the next job, or nil to a goroutine that is to end.
func (p *pool) take() (job func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.ready) == 0 {
		p.free++
		return nil
	}
	job, p.ready = p.ready[0], p.ready[1:]
	return job
}

// wait returns when all polls have ended.
func (p *pool) wait() { p.workers.Wait() }
