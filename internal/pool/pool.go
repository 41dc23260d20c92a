// Package pool runs work on a limited number of goroutines.
package pool

import (
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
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

// InOrder is like [Each], but yields each number as soon as it and all before it are
// done, so that the caller's part does not leave the other cores idle. If the caller
// stops, no more calls of do begin.
func InOrder(n int, do func(i int)) iter.Seq[int] {
	return func(yield func(int) bool) {
		var next atomic.Int64
		done := make([]atomic.Bool, n)
		step := func() bool {
			i := int(next.Add(1)) - 1
			if i < n {
				do(i)
				done[i].Store(true)
			}
			return i < n
		}
		var others sync.WaitGroup
		for range min(n, runtime.GOMAXPROCS(0)) - 1 {
			others.Go(func() {
				for step() {
				}
			})
		}
		defer others.Wait()
		defer next.Store(int64(n))
		for i := range n {
			for !done[i].Load() {
				if !step() {
					others.Wait()
				}
			}
			if !yield(i) {
				return
			}
		}
	}
}

// A Pool runs the jobs of each host in the order in which they come, and only a
// few at once. A job whose host is busy waits without taking a goroutine from the
// others. An idle Pool has no goroutines.
//
// While its jobs turn out light, and yet wait long, it runs more of them at once,
// so that the number of heavy ones under way stays about the same.
type Pool struct {
	limits  Limits
	workers sync.WaitGroup

	mu      sync.Mutex
	running int     // goroutines
	heavy   float64 // the share of recent jobs that were not light
	ready   []*Turn // they wait only for a goroutine
	hosts   map[string]*queue
}

// Limits say how many jobs run at once.
type Limits struct {
	Heavy   int // at first, and while no job is light
	Light   int // when nearly all are
	PerHost int
}

// A queue is the jobs of one host.
type queue struct {
	admitted int // ready, or using the host
	using    int // taken, and not yet left
	waiting  []*Turn
}

// A Turn is one job's place in a Pool. Only that job may call its methods.
type Turn struct {
	pool        *Pool
	host        string
	job         func(*Turn)
	urgent      bool
	began       time.Time
	used        time.Duration // how long it used the host
	left, light bool
}

// New returns an idle Pool.
func New(limits Limits) *Pool {
	return &Pool{limits: limits, heavy: 1, hosts: map[string]*queue{}}
}

// Submit queues a job; an urgent one goes before all others.
func (p *Pool) Submit(host string, urgent bool, job func(*Turn)) {
	t := &Turn{pool: p, host: host, job: job, urgent: urgent}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hosts[host] == nil {
		p.hosts[host] = &queue{}
	}
	switch q := p.hosts[host]; {
	case urgent:
		q.admitted++
		p.ready = slices.Insert(p.ready, 0, t)
	case q.admitted < p.limits.PerHost:
		q.admitted++
		p.ready = append(p.ready, t)
	default:
		q.waiting = append(q.waiting, t)
	}
	p.startWorkers()
}

// Wait returns when all jobs have ended.
func (p *Pool) Wait() { p.workers.Wait() }

// MarkLight says that the job has cost little but waiting.
func (t *Turn) MarkLight() { t.light = true }

// LeaveHost lets the host's next job begin, while this one goes on with other work.
func (t *Turn) LeaveHost() {
	if t.left {
		return
	}
	t.left, t.used = true, time.Since(t.began)
	p := t.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	q := p.hosts[t.host]
	q.using--
	if len(q.waiting) > 0 && q.admitted <= p.limits.PerHost {
		p.ready, q.waiting = append(p.ready, q.waiting[0]), q.waiting[1:]
		p.startWorkers()
		return
	}
	q.admitted--
	if q.admitted == 0 {
		delete(p.hosts, t.host)
	}
}

// size returns how many goroutines may run now.
func (p *Pool) size() int {
	return int(min(float64(p.limits.Heavy)/p.heavy, float64(p.limits.Light)))
}

func (p *Pool) startWorkers() {
	for len(p.ready) > 0 && p.running < p.size() {
		p.running++
		first := p.take()
		p.workers.Go(func() {
			for t := first; t != nil; t = p.next(t) {
				t.job(t)
				t.LeaveHost()
			}
		})
	}
}

// take prefers a job whose host is not in use, which spares a second connection.
func (p *Pool) take() *Turn {
	i := max(0, slices.IndexFunc(p.ready, func(t *Turn) bool { return t.urgent || p.hosts[t.host].using == 0 }))
	t := p.ready[i]
	copy(p.ready[1:], p.ready[:i])
	p.ready[0], p.ready = nil, p.ready[1:]
	p.hosts[t.host].using++
	t.began = time.Now()
	return t
}

// next counts a job that has ended. It returns its goroutine's next one, or nil
// if that is to end.
func (p *Pool) next(ended *Turn) *Turn {
	const (
		weight = 1.0 / 8               // of the latest job, in the share
		brief  = 20 * time.Millisecond // a shorter wait is not worth more goroutines and connections
	)
	p.mu.Lock()
	defer p.mu.Unlock()
	if !ended.light {
		p.heavy += weight * (1 - p.heavy)
	} else if ended.used >= brief {
		p.heavy -= weight * p.heavy
	}

	if len(p.ready) > 0 && p.running <= p.size() {
		t := p.take()
		p.startWorkers()
		return t
	}
	p.running--
	if p.running == 0 {
		p.heavy = 1 // the next jobs may come much later, and be of another kind
	}
	return nil
}
