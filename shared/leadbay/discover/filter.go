package discover

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"handoff/shared/fault"
	"handoff/shared/leadbay/api"
	"handoff/shared/tool"
)

const filterNotApplied fault.Code = "FILTER_UPDATE_FAILED"

// filterReport is the part of a result that says what became of the stored filter.
type filterReport struct {
	Active   *api.MonitorFilter `json:"active_filters"`
	Applied  *bool              `json:"filter_applied"` // nil if no criteria were sent
	Replaced bool               `json:"filter_replaced,omitempty"`
	Previous *api.MonitorFilter `json:"previous_filter,omitempty"`
	Note     string             `json:"filter_note,omitempty"`
}

// under stores want, unless it is nil or stored already, and runs read. It reads
// the filter back afterwards, because Leadbay accepts a filter that it then
// ignores, and another call may have stored its own meanwhile.
func (r *filterReport) under(ctx context.Context, c *api.Client, want *api.MonitorFilter, failed *api.ReadErrors, read func(context.Context) error) error {
	if err := r.store(ctx, c, want); err != nil {
		return r.explain(err)
	}
	readCtx, cancel := leaveTime(ctx)
	defer cancel()
	if err := read(readCtx); err != nil {
		return r.explain(err)
	}
	var err error
	if r.Active, err = c.MonitorFilter(ctx); err != nil || want == nil {
		failed.Add("active_filters", err)
		return nil
	}
	applied := holds(r.Active, want)
	if len(want.Criteria) > 0 || !applied {
		r.Applied = &applied
	}
	if !applied {
		if r.Replaced && holds(r.Active, r.Previous) {
			r.Replaced, r.Previous = false, nil
		}
		r.Note = "Leadbay does not hold the filter that was sent: it ignored a criterion, or another call stored its own. The leads may not match it; see active_filters."
	}
	return nil
}

func (r *filterReport) store(ctx context.Context, c *api.Client, want *api.MonitorFilter) error {
	if want == nil {
		return nil
	}
	previous, err := c.MonitorFilter(ctx)
	if err != nil || holds(previous, want) {
		return err
	}
	if c.ReadOnly {
		return fault.New(fault.NotInProfile, "city, city_id and set_filter replace the user's stored filter, and this profile only reads",
			"Leave them out and choose among the leads yourself, or connect to /mcp")
	}
	// After a lost reply, the read-back tells whether the write landed.
	if err := c.StoreMonitorFilter(ctx, *want); err != nil && !fault.IsUnsure(err) {
		return err
	}
	r.Replaced, r.Previous = true, cmp.Or(previous, &api.MonitorFilter{Criteria: []api.MonitorCriterion{}})
	r.Note = "This replaced the user's stored follow-up filter, in the web app too. To restore it, pass previous_filter as set_filter."
	return nil
}

// confirmed fails unless the filter was read back as sent, for a tool whose answer is wrong without it.
func (r *filterReport) confirmed() error {
	if r.Applied == nil || *r.Applied {
		return nil
	}
	return r.explain(fault.New(filterNotApplied, "Leadbay does not hold the filter that was sent", "Check the criteria, and make one filtered call at a time"))
}

// explain keeps the replaced filter from being lost with a call that failed.
func (r *filterReport) explain(err error) error {
	if !r.Replaced {
		return err
	}
	f := *fault.Public(err)
	restore := tool.NewCall(followupsTool, scopeIn{SetFilter: r.Previous})
	f.Hint = strings.TrimPrefix(strings.TrimSuffix(f.Hint, ".")+". The user's stored filter was replaced; to restore it, call "+restore.String(), ". ")
	return &f
}

// holds reports whether stored has the criteria of want and no other. Order does
// not count, nor do fields that Leadbay fills in.
func holds(stored, want *api.MonitorFilter) bool {
	left := slices.Clone(cmp.Or(stored, &api.MonitorFilter{}).Criteria)
	for _, wanted := range want.Criteria {
		i := slices.IndexFunc(left, func(got api.MonitorCriterion) bool { return covers(got, wanted) })
		if i < 0 {
			return false
		}
		left = slices.Delete(left, i, i+1)
	}
	return len(left) == 0
}

func covers(got, want api.MonitorCriterion) bool {
	for name := range want {
		if name != "is_excluded" && !slices.Equal(members(got[name]), members(want[name])) {
			return false
		}
	}
	return (got["is_excluded"] == true) == (want["is_excluded"] == true)
}

// members returns a value, or the items of a list, as sorted JSON.
func members(value any) (items []string) {
	raw, _ := json.Marshal(value) // it came from JSON
	var list []json.RawMessage
	if json.Unmarshal(raw, &list) != nil {
		list = []json.RawMessage{raw}
	}
	for _, item := range list {
		items = append(items, string(item))
	}
	slices.Sort(items)
	return slices.Compact(items)
}
