package schedule_test

import (
	"fmt"
	"time"

	"github.com/rssd-dev/rssd/schedule"
)

func ExampleAfterSuccess() {
	now := time.Date(2025, time.March, 1, 9, 0, 0, 0, time.UTC)
	const jitter = 0 // in earnest: rand.Float64()

	for _, hints := range []schedule.Hints{
		{Validators: true},
		{Validators: false},
		{Validators: true, MaxAge: schedule.MaxAge("public, max-age=7200")},
	} {
		fmt.Println(schedule.AfterSuccess(now, 15*time.Minute, hints, jitter).Format("15:04"))
	}
	// Output:
	// 09:15
	// 09:30
	// 11:00
}

func ExampleAfterFailure() {
	now := time.Date(2025, time.March, 1, 9, 0, 0, 0, time.UTC)
	const network, jitter = false, 0.5 // the middle of its range changes nothing

	var waits []time.Duration
	for failures := 1; failures <= 6; failures++ {
		waits = append(waits, schedule.AfterFailure(now, 15*time.Minute, failures, network, jitter).Sub(now))
	}
	fmt.Println(waits)
	// Output: [30m0s 1h0m0s 2h0m0s 4h0m0s 6h0m0s 6h0m0s]
}
