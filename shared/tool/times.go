package tool

import (
	"time"

	"handoff/shared/fault"
)

// TimeText writes a time for a result or a next_poll. The zero time is empty.
func TimeText(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// PastTime reads what [TimeText] wrote. It allows no time in the future, which would keep a job from ever stalling.
func PastTime(argument, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	t, err := time.Parse(time.RFC3339, text)
	if err != nil || time.Until(t) > time.Minute {
		return t, fault.New(fault.BadInput, argument+" is not a past RFC 3339 time", "Copy it from next_poll, or leave it out")
	}
	return t, nil
}
