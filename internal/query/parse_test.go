package query

import (
	"errors"
	"time"
)

func testEnv(saved map[string]string) Env {
	return Env{
		Time: func(text string) (time.Time, error) { return time.Parse(time.DateOnly, text) },
		Saved: func(name string) (string, error) {
			if text, ok := saved[name]; ok {
				return text, nil
			}
			return "", errors.New("unknown")
		},
	}
}
