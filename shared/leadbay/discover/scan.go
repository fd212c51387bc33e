package discover

import (
	"cmp"
	"context"
	"slices"

	"handoff/shared/backend"
	"handoff/shared/fault"
	"handoff/shared/leadbay/api"
	"handoff/shared/observe"
	"handoff/shared/tool"
)

const maxScanned = 300

var scanSpec = tool.Spec{
	Name:  scanTool,
	Title: "Search research across leads",
	Description: "Search the stored research of the follow-ups, or of given leads, for words such as \"acquisition, funding\". " +
		"It starts no research: a lead in not_researched is unknown, not a miss. A city or set_filter replaces the user's stored follow-up filter. Free.",
	Effect:     tool.Browses,
	Idempotent: true,
}

type scanIn struct {
	Query   string   `json:"query" jsonschema:"words, any of which may match; case and accents do not count"`
	LeadIDs []string `json:"leadIds,omitempty" jsonschema:"instead of the follow-ups; city and set_filter are then not used"`
	scopeIn
	Since    string `json:"since,omitempty" jsonschema:"YYYY-MM-DD; undated findings are kept"`
	MaxLeads int    `json:"max_leads,omitempty" min:"1" default:"200" jsonschema:"clamped to 300"`
	After    string `json:"after,omitempty" jsonschema:"set by next_call"`
}

type scanOut struct {
	placeProblem
	Scanned       int  `json:"scanned_count"`
	MatchedCount  int  `json:"matched_count"`
	TruncatedAt   int  `json:"truncated_at,omitempty"`
	QuotaExceeded bool `json:"quota_exceeded"`
	filterReport
	ReadErrors    api.ReadErrors `json:"read_errors,omitempty"`
	Matched       []finding      `json:"matched"`
	NotResearched []finding      `json:"not_researched"`
	NextCall      *tool.Call     `json:"next_call,omitempty"`
	api.Stamp
}

// A finding is what the scan says of one lead.
type finding struct {
	LeadID   string     `json:"lead_id"`
	Name     *string    `json:"name"`
	Location *string    `json:"location"`
	Signals  []signal   `json:"matched_signals,omitempty"`
	Unread   fault.Code `json:"read_error,omitempty"`
}

func scan(ctx context.Context, c *api.Client, in scanIn) (out scanOut, err error) {
	search, err := newSearch(in.Query, in.Since)
	if err != nil {
		return out, err
	}
	if in.LeadIDs, err = api.UUIDs("leadIds", in.LeadIDs); err != nil {
		return out, err
	}
	leads, err := out.portfolio(ctx, c, &in)
	if err != nil || len(leads) == 0 {
		return out, err
	}

	reading, cancel := leaveTime(ctx)
	defer cancel()
	research, errs := backend.Map(reading, ids(leads), c.WebFetch)
	if reached := slices.IndexFunc(errs, outOfTime); reached > 0 && reading.Err() != nil {
		research = research[:reached] // next_call has the others
	}
	out.ReadErrors.Add("not_researched", backend.FirstError(errs[:len(research)]))
	out.NextCall = tool.NewCall(scanTool, in)
	room := tool.Room(out)
	for i, fetched := range research {
		lead := leads[i].Known
		f := finding{LeadID: lead.ID, Name: api.OrNull(lead.Name), Location: api.OrNull(shortPlace(lead.Location)), Unread: fault.CodeOf(errs[i])}
		list := &out.NotResearched
		if errs[i] == nil && !fetched.InProgress && len(fetched.Content) > 0 {
			list, f.Signals = &out.Matched, search.in(fetched)
		}
		if list == &out.NotResearched || len(f.Signals) > 0 {
			if room -= tool.Size(f); room < 0 && i > 0 {
				break
			}
			*list = append(*list, f)
		}
		out.Scanned++
		if f.Unread == fault.QuotaExceeded {
			out.QuotaExceeded = true
			observe.Fail(ctx, errs[i])
		}
	}
	out.MatchedCount, out.NextCall = len(out.Matched), nil
	if out.Scanned < len(leads) {
		in.After = leads[out.Scanned-1].Known.ID
		out.NextCall = tool.NewCall(scanTool, in)
	}
	return out, nil
}

func outOfTime(err error) bool { return fault.CodeOf(err) == fault.Timeout }

// portfolio returns the leads that are left to scan, and leaves in as the next call repeats it.
func (out *scanOut) portfolio(ctx context.Context, c *api.Client, in *scanIn) (leads []row, err error) {
	limit, total := min(in.MaxLeads, maxScanned), len(in.LeadIDs)
	in.LeadIDs = in.LeadIDs[:min(total, limit)]
	for _, id := range in.LeadIDs {
		leads = append(leads, row{Known: api.Listed{Lead: api.Lead{ID: id}}})
	}
	if total == 0 {
		want, problem, err := in.resolve(ctx, c)
		if problem != nil {
			out.placeProblem = *problem
		}
		if problem != nil || err != nil {
			return nil, err
		}
		in.scopeIn = scopeIn{SetFilter: want}
		read := func(ctx context.Context) (err error) {
			leads, total, err = firstFollowups(ctx, c, want != nil, limit)
			return err
		}
		if want == nil {
			err = read(ctx)
		} else {
			err = cmp.Or(out.under(ctx, c, want, &out.ReadErrors, read), out.confirmed())
		}
		if err != nil {
			return nil, err
		}
	}
	if total > limit {
		out.TruncatedAt = limit
	}
	return after(leads, in.After), nil
}

// firstFollowups returns up to limit follow-ups, and how many there are in all.
func firstFollowups(ctx context.Context, c *api.Client, filtered bool, limit int) (leads []row, total int, err error) {
	for q := (api.MonitorQuery{Filtered: filtered, Count: min(limit, maxFollowups)}); ; q.Page++ {
		page, err := c.Monitor(ctx, q)
		leads = append(leads, page.Items...)
		if err != nil || len(leads) >= limit || len(page.Items) == 0 || q.Page+1 >= page.Pagination.Pages {
			return leads[:min(len(leads), limit)], page.Pagination.Total, err
		}
	}
}

func shortPlace(at api.Location) string {
	if api.Join("", at.City) == "" {
		return at.Full
	}
	return api.Join(", ", at.City, at.State)
}
