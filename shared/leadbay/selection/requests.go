package selection

import (
	"context"
	"slices"
	"time"

	"handoff/shared/backend"
	"handoff/shared/fault"
	"handoff/shared/leadbay/api"
)

// look reads the selection until a reply comes fast enough to be trusted.
func (h *Held) look(ctx context.Context) ([]string, error) {
	for {
		start := time.Now()
		read, cancel := context.WithTimeout(ctx, lostRead)
		selected, err := h.c.SelectedIDs(read)
		cancel()
		switch {
		case err == nil && time.Since(start) <= slowRead:
			return selected, nil
		case err != nil && fault.CodeOf(err) != fault.Timeout:
			return nil, err
		case !h.pause(ctx, between(minLookGap, maxLookGap)):
			return nil, busy(ctx, tooSlow)
		}
	}
}

// add selects leads, and returns those of the batches in which Leadbay knew none.
// Batches go side by side, so that 1,000 leads hold the selection no longer than one.
func (h *Held) add(ctx context.Context, ids []string) (unknown []string, err error) {
	h.added = true
	batches := batched(ids)
	sent, errs := backend.Map(backend.With(ctx, h.c.Conn), batches, func(ctx context.Context, batch []string) (time.Time, error) {
		at := time.Now()
		return at, h.c.Select(ctx, batch)
	})
	for i, batch := range batches {
		if api.NoKnownLeads(errs[i]) {
			unknown, errs[i] = append(unknown, batch...), nil
		} else if sent[i].After(h.changed) {
			h.changed = sent[i]
		}
	}
	return unknown, backend.FirstError(errs)
}

// remove deselects leads. After a failure it sends again only those that a read
// still shows: a blind repeat could take them from the next caller.
func (h *Held) remove(ctx context.Context, ids []string) error {
	err := h.deselect(ctx, ids)
	if err == nil {
		return nil
	}
	if selected, unread := h.c.SelectedIDs(ctx); unread == nil {
		gone := api.Without(ids, selected)
		err = h.deselect(ctx, api.Without(ids, gone))
	}
	return unspent(err)
}

func (h *Held) deselect(ctx context.Context, ids []string) error {
	_, errs := backend.Map(backend.With(ctx, h.c.Conn), batched(ids), func(ctx context.Context, batch []string) (struct{}, error) {
		return struct{}{}, h.c.Deselect(ctx, batch)
	})
	return backend.FirstError(slices.DeleteFunc(errs, api.NoKnownLeads))
}

func batched(ids []string) [][]string { return slices.Collect(slices.Chunk(ids, api.SelectionBatch)) }

// unspent takes the doubt out of a failed change to the selection. It costs
// nothing, and the launch guard must not mistake it for a launch with a lost reply.
func unspent(err error) error {
	if !fault.IsUnsure(err) {
		return err
	}
	f := *fault.Public(err)
	f.Unsure, f.Hint = false, "Nothing was spent: repeat the call in a moment"
	if f.Code == fault.OutcomeUnknown {
		f.Code = fault.APIError
	}
	return &f
}
