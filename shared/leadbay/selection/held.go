package selection

import (
	"context"
	"errors"
	"time"

	"handoff/shared/fault"
	"handoff/shared/job"
	"handoff/shared/leadbay/api"
)

// Held is one call's turn at the selection.
type Held struct {
	// IDs are the selected leads: those asked for that Leadbay knows, in order.
	IDs []string

	c       *api.Client
	giveUp  time.Time
	report  Report
	added   bool      // some of IDs may be selected because of us
	changed time.Time // nobody can have seen our whole selection before this
}

// Verify checks that the selection is still exactly ours, and young enough that
// nobody will take it for a leftover before the next request arrives.
func (h *Held) Verify(ctx context.Context) error {
	if err := h.check(ctx); err != nil || time.Since(h.changed) <= maxHold {
		return err
	}
	// Running act again would be as slow again, so only the turn is renewed. The
	// pause is long enough for everyone who is waiting to see the change.
	count := len(h.IDs)
	if err := h.release(ctx); err != nil {
		return err
	}
	if !h.pause(ctx, maxLookGap+slowRead) {
		return busy(ctx, tooSlow)
	}
	if err := h.take(ctx); err != nil {
		return err
	}
	if err := h.check(ctx); err != nil {
		return err
	}
	if len(h.IDs) != count || time.Since(h.changed) > maxHold {
		return errContended
	}
	return nil
}

// round is one try at a turn.
func (h *Held) round(ctx context.Context, act func(context.Context, *Held) error) (err error) {
	defer func() {
		// Leads that stay behind are the next caller's leftovers. That must not
		// hide a launch, but it does end the tries: we would be waiting for ourselves.
		if failed := h.release(ctx); failed != nil && errors.Is(err, errContended) {
			err = failed
		}
	}()
	if err := h.take(ctx); err != nil {
		return err
	}
	return act(ctx, h)
}

// take waits for an empty selection, adds our leads and reads them back.
func (h *Held) take(ctx context.Context) error {
	if err := h.awaitEmpty(ctx); err != nil {
		return err
	}
	// Leadbay drops unknown ids silently. Sent again on their own they are
	// refused, which tells them from ids that a rival removed or a lost request held.
	missing := h.IDs
	var unsure error
	for range 2 {
		unknown, err := h.add(ctx, missing)
		if unsure = err; err != nil && !fault.IsUnsure(err) {
			return err
		}
		h.report.UnknownLeadIDs = append(h.report.UnknownLeadIDs, unknown...)
		if h.IDs = api.Without(h.IDs, unknown); len(h.IDs) == 0 {
			return fault.New(fault.BadInput, "Leadbay knows none of these lead ids", "Use the ids of leads in this account; nothing was spent")
		}
		job.Pause(ctx, settle) // a cancellation fails the read
		selected, err := h.look(ctx)
		if err != nil {
			return err
		}
		if len(api.Without(selected, h.IDs)) > 0 {
			return errContended
		}
		if missing = api.Without(h.IDs, selected); len(missing) == 0 {
			return nil
		}
	}
	if unsure != nil {
		return unspent(unsure)
	}
	return errContended
}

// awaitEmpty watches the selection until it is empty, and removes one that has stopped changing.
func (h *Held) awaitEmpty(ctx context.Context) error {
	var last []string
	var since time.Time
	for {
		selected, err := h.look(ctx)
		switch {
		case err != nil || len(selected) == 0:
			return err
		case !sameSet(selected, last):
			last, since = selected, time.Now()
		case time.Since(since) >= leftoverAfter:
			if err := h.remove(ctx, selected); err != nil {
				return err
			}
			h.report.LeftoversRemoved += len(selected)
			last = nil
			continue
		}
		if !h.pause(ctx, between(minLookGap, maxLookGap)) {
			return busy(ctx, inUse)
		}
	}
}

// check reads the selection back.
func (h *Held) check(ctx context.Context) error {
	selected, err := h.look(ctx)
	if err == nil && !sameSet(selected, h.IDs) {
		return errContended
	}
	return err
}

// release removes our leads, even when the call was cancelled or is out of time.
func (h *Held) release(ctx context.Context) error {
	if !h.added {
		return nil
	}
	h.added = false
	ctx, cancel := job.Cleanup(ctx)
	defer cancel()
	return h.remove(ctx, h.IDs)
}

// pause sleeps, and reports whether the call may go on trying for a turn.
func (h *Held) pause(ctx context.Context, d time.Duration) bool {
	return job.Pause(ctx, min(d, time.Until(h.giveUp))) && time.Now().Before(h.giveUp)
}
