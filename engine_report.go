package rssd

import "path"

// begin announces a run, and returns the function that ends it.
func (e *Engine) begin(mode string) (end func()) {
	e.emit(Event{Kind: DaemonStarted, Data: EventData{Mode: mode}})
	return func() {
		e.client.CloseIdle()
		e.emit(Event{Kind: DaemonStopping, Data: EventData{Mode: mode}})
	}
}

// emit logs events and passes them to OnEvent. Only a poll reports the error:
// a log that cannot be written must not keep entries from being stored.
func (e *Engine) emit(events ...Event) error {
	e.telling.Lock()
	defer e.telling.Unlock()
	err := e.store.log(events)
	if e.opts.OnEvent != nil {
		for _, ev := range events {
			e.opts.OnEvent(ev)
		}
	}
	return err
}

// report passes a result to OnResult.
func (e *Engine) report(r Result) {
	if e.opts.OnResult != nil {
		e.telling.Lock()
		defer e.telling.Unlock()
		e.opts.OnResult(r)
	}
}

func (e *Engine) reportInvalid(file *FileError) Result {
	r := Result{Feed: feedOf(file), Outcome: Failed, Err: file}
	e.emit(Event{Kind: SubscriptionInvalid, Feed: r.Feed, Data: EventData{File: path.Base(file.Path), Error: file.Err.Error()}})
	e.report(r)
	return r
}
