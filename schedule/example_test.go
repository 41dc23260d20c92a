package schedule_test

import (
	"fmt"
	"time"

	"github.com/rssd-dev/rssd/schedule"
)

func ExampleAfter() {
	now := time.Date(2025, time.March, 1, 9, 0, 0, 0, time.UTC)
	const jitter = 0 // in earnest: rand.Float64()

	for _, hints := range []schedule.Hints{
		{Validators: true},
		{Validators: false},
		{Validators: true, MaxAge: 2 * time.Hour},
	} {
		outcome := schedule.Outcome{Interval: 15 * time.Minute, Hints: hints}
		fmt.Println(schedule.After(schedule.State{}, outcome, now, jitter).Due.Format("15:04"))
	}
	// Output:
	// 09:15
	// 09:30
	// 11:00
}

func ExampleAfter_failures() {
	now := time.Date(2025, time.March, 1, 9, 0, 0, 0, time.UTC)
	const jitter = 0.5 // the middle of its range changes nothing

	var waits []time.Duration
	var state schedule.State
	for range 6 {
		state = schedule.After(state, schedule.Outcome{Interval: 15 * time.Minute, Failure: "http-500"}, now, jitter)
		waits, now = append(waits, state.Due.Sub(now)), state.Due
	}
	fmt.Println(waits)
	// Output: [30m0s 1h0m0s 2h0m0s 4h0m0s 6h0m0s 6h0m0s]
}
