package discover

import (
	"context"
	"slices"

	"handoff/shared/fault"
	"handoff/shared/leadbay/api"
	"handoff/shared/leadbay/nextstep"
	"handoff/shared/tool"
)

const maxFollowups = 200

var followupsSpec = tool.Spec{
	Name:  followupsTool,
	Title: "List follow-ups",
	Description: "List the leads already being worked (Monitor), without the snoozed ones. A city or set_filter replaces the user's " +
		"stored filter, which later calls and the web app then use; the result gives previous_filter. Make one such call at a time. Free.",
	Effect:     tool.Browses,
	Idempotent: true,
}

var mapSpec = tool.Spec{
	Name:  mapTool,
	Title: "Map follow-ups",
	Description: "leadbay_pull_followups for a map or a trip: show each lead at location.pos (latitude, longitude). " +
		"A city or set_filter replaces the user's stored filter. Free.",
	Effect:     tool.Browses,
	Idempotent: true,
}

type followupsIn struct {
	scopeIn
	Filtered bool `json:"filtered,omitempty" default:"true" jsonschema:"apply the stored filter"`
	Personal bool `json:"personal,omitempty" jsonschema:"only the user's own leads"`
	Liked    bool `json:"liked,omitempty"`
	Count    int  `json:"count,omitempty" min:"1" default:"20" jsonschema:"clamped to 200"`
	pageIn
}

type followupsOut struct {
	placeProblem
	filterReport
	Pagination   *api.Pagination  `json:"pagination"`
	Snoozed      int              `json:"total_excluded_by_pushback"`
	ReplyCheck   string           `json:"reply_check,omitempty"`
	OutreachSync string           `json:"outreach_sync,omitempty"`
	ReadErrors   api.ReadErrors   `json:"read_errors,omitempty"`
	Leads        []row            `json:"leads"`
	NextSteps    *nextstep.Choice `json:"next_steps"`
	NextCall     *tool.Call       `json:"next_call,omitempty"`
	api.Stamp
}

const (
	replyCheck = "last_logged_email is a message that was sent to the lead. If you can read the user's mail, look for a reply to it before suggesting a follow-up."
	syncOffer  = "Most of these leads have no outreach on record. Offer to log past emails and meetings, so that the list shows who went quiet."
)

func pullFollowups(name string) func(context.Context, *api.Client, followupsIn) (followupsOut, error) {
	return func(ctx context.Context, c *api.Client, in followupsIn) (out followupsOut, err error) {
		want, problem, err := in.resolve(ctx, c)
		if problem != nil {
			return followupsOut{placeProblem: *problem}, nil
		}
		if err != nil {
			return out, err
		}
		if !in.Filtered && want != nil && len(want.Criteria) > 0 {
			return out, fault.New(fault.BadInput, "filtered is false, so the city or set_filter would be stored and not used", "Leave out one or the other")
		}
		in.scopeIn, in.Count = scopeIn{SetFilter: want}, min(in.Count, maxFollowups)
		rows, err := out.read(ctx, c, in)
		if err != nil {
			return out, err
		}

		// The follow-up call repeats the filter, in case another is stored meanwhile.
		out.NextSteps, out.NextCall = offer(c, true, prepare, research, showMore), in.call(name)
		out.Leads = rows[:tool.Fit(rows, tool.Room(out))]
		var more bool
		in.pageIn, more = in.next(rows, len(out.Leads), *out.Pagination)
		out.NextSteps, out.NextCall = nil, nil
		if more {
			out.NextCall = in.call(name)
		}
		if len(rows) > 0 {
			out.NextSteps = offer(c, more, prepare, research, showMore)
		}
		return out, nil
	}
}

// call spells filtered out, since left out it means true.
func (in followupsIn) call(name string) *tool.Call {
	return tool.NewCall(name, struct {
		followupsIn
		Filtered bool `json:"filtered"`
	}{in, in.Filtered})
}

// read fills in all that is known of one page, and returns its rows. The scope is resolved already.
func (out *followupsOut) read(ctx context.Context, c *api.Client, in followupsIn) (rows []row, err error) {
	read := func(ctx context.Context) error {
		page, err := c.Monitor(ctx, api.MonitorQuery{
			Filtered: in.Filtered, Personal: in.Personal, Liked: in.Liked, Page: in.Page, Count: in.Count, Order: in.Order,
		})
		awake := slices.DeleteFunc(page.Items, snoozed)
		rows, out.Pagination, out.Snoozed = after(awake, in.After), &page.Pagination, len(page.Items)-len(awake)
		return err
	}
	if in.Filtered || in.SetFilter != nil {
		err = out.under(ctx, c, in.SetFilter, &out.ReadErrors, read)
	} else {
		err = read(ctx)
	}
	if err != nil {
		return nil, err
	}
	untouched := 0
	for i, r := range rows {
		rows[i] = followupRow(r)
		if r.Known.LastOutreachAt.IsZero() {
			untouched++
		}
	}
	if 2*untouched > len(rows) {
		out.OutreachSync = syncOffer
	}
	if addLoggedEmails(ctx, c, rows[:tool.Fit(rows, tool.ResultLimit)], &out.ReadErrors) { // no more can be returned
		out.ReplyCheck = replyCheck
	}
	return rows, nil
}
