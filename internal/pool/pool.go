// Package pool runs work on a limited number of goroutines.
package pool

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Each calls do for each number below n, on every core, and waits for them.
func Each(n int, do func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
			do(i - 1)
		}
	}
	var wg sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
}

// A Pool runs jobs in the order in which they come, and only a few at once for
// any one host. A job whose host is busy waits without taking a goroutine from
// the others. An idle Pool has no goroutines.
type Pool struct {
	perHost int
	workers sync.WaitGroup

	mu    sync.Mutex
	free  int      // goroutines that may yet be started
	ready []func() // jobs that wait only for a goroutine
	hosts map[string]*queue
}

// A queue is the jobs of one host.
type queue struct {
	admitted int // ready, or using the host
	waiting  []func()
}

// New returns a Pool that runs size jobs at once, and perHost for one host.
func New(size, perHost int) *Pool {
	return &Pool{perHost: perHost, free: size, hosts: map[string]*queue{}}
}

// Submit queues a job; an urgent one goes before all others. The job may call
// leaveHost to let the host's next one begin while it goes on with other work.
func (p *Pool) Submit(host string, urgent bool, job func(leaveHost func())) {
	run := func() {
		leave := sync.OnceFunc(func() { p.leave(host) })
		defer leave()
		job(leave)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hosts[host] == nil {
		p.hosts[host] = &queue{}
	}
	switch q := p.hosts[host]; {
	case urgent:
		q.admitted++
		p.start(0, run)
	case q.admitted < p.perHost:
		q.admitted++
		p.start(len(p.ready), run)
	default:
		q.waiting = append(q.waiting, run)
	}
}

// Wait returns when all jobs have ended.
func (p *Pool) Wait() { p.workers.Wait() }

func (p *Pool) leave(host string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	q := p.hosts[host]
	if len(q.waiting) > 0 && q.admitted <= p.perHost {
		p.start(len(p.ready), q.waiting[0])
		q.waiting = q.waiting[1:]
		return
	}
	q.admitted--
	if q.admitted == 0 {
		delete(p.hosts, host)
	}
}

// start puts a job among the ready ones, at the given place.
func (p *Pool) start(place int, job func()) {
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
func (p *Pool) take() (job func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.ready) == 0 {
		p.free++
		return nil
	}
	job, p.ready = p.ready[0], p.ready[1:]
	return job
}
