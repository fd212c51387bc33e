package job

import (
	"context"
	"time"
)

// Poll calls check at once and then again until it reports done, fails, or the
// wait is over. The wait is clamped to the budget, and one that runs out is no
// error: done is false. The pause between checks starts short, for work that
// ends quickly, and grows to every.
//
// A check that fails only because the call ended is no error either, unless it
// was the first: the caller still holds what an earlier check read.
func Poll(ctx context.Context, wait, every time.Duration, check func(context.Context) (bool, error)) (done bool, err error) {
	end := time.Now().Add(min(wait, Remaining(ctx)))
	waiting, release := untilInterrupted(ctx)
	defer release()
	pause := every / 16
	for first := true; ; first = false {
		done, err := check(ctx)
		if err != nil && !first && ctx.Err() != nil {
			return false, nil
		}
		if done || err != nil {
			return done, err
		}
		left := time.Until(end)
		if left <= 0 || !Pause(waiting, min(pause, left)) {
			return false, nil
		}
		pause = min(2*pause, every)
	}
}

type interruptKey struct{}

// Interruptible returns a context whose every [Poll] ends when interrupt is
// called, as if its time had run out. Work in hand goes on, so the call still
// answers with its handle.
func Interruptible(ctx context.Context) (_ context.Context, interrupt func()) {
	signal, interrupt := context.WithCancel(context.Background())
	return context.WithValue(ctx, interruptKey{}, signal), interrupt
}

func untilInterrupted(ctx context.Context) (_ context.Context, release func()) {
	signal, ok := ctx.Value(interruptKey{}).(context.Context)
	if !ok {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(signal, cancel)
	return ctx, func() { stop(); cancel() }
}

// Pause sleeps for d. It returns false, at once, when the call is cancelled.
func Pause(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}

// Seconds turns an argument into a wait of at most [Budget].
func Seconds(seconds float64) time.Duration {
	return time.Duration(max(0, min(seconds, Budget.Seconds())) * float64(time.Second))
}

// Shortest turns arguments in milliseconds into the shortest of their waits. With none given, it is [Budget].
func Shortest(millis ...*float64) time.Duration {
	wait := Budget
	for _, ms := range millis {
		if ms != nil {
			wait = min(wait, Seconds(*ms/1000))
		}
	}
	return wait
}
