package pool

import "sync"

// A Serial makes calls one at a time, in the order in which they were added.
// Unlike a mutex, it lets a call start work that adds further calls.
type Serial struct {
	mu      sync.Mutex
	changed *sync.Cond
	queue   []func()
	running bool // some goroutine is making the calls
	nested  bool // the call under way may be waiting for a caller of Run
}

// NewSerial returns a Serial with no calls.
func NewSerial() *Serial {
	s := &Serial{}
	s.changed = sync.NewCond(&s.mu)
	return s
}

// Add queues a call for [Serial.Run].
func (s *Serial) Add(call func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue = append(s.queue, call)
}

// MayBeNested must be called at the start of work that a call could have begun.
// Until the call under way returns, Run does not wait for it.
func (s *Serial) MayBeNested() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.nested = s.running
}

// Run returns once the queued calls have been made, by this goroutine or another.
func (s *Serial) Run() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.running && !s.nested {
		s.changed.Wait()
	}
	for !s.running && len(s.queue) > 0 {
		s.callNext()
	}
}

// callNext is called with the mutex held, and gives it up meanwhile.
func (s *Serial) callNext() {
	call := s.queue[0]
	s.queue, s.running = s.queue[1:], true
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		s.running, s.nested = false, false
		s.changed.Broadcast()
	}()
	call()
}
