package discover

import (
	"context"

	"handoff/shared/leadbay/api"
	"handoff/shared/leadbay/lookup"
	"handoff/shared/leadbay/nextstep"
	"handoff/shared/tool"
)

const maxNewLeads = 50

var leadsSpec = tool.Spec{
	Name:  leadsTool,
	Title: "List new leads",
	Description: "List a lens's new leads, best first, each with a summary of its qualification. Those returned are marked as seen. " +
		"An empty lens comes with empty_reason. For leads already being worked, use leadbay_pull_followups. Free.",
	Effect:     tool.Browses,
	Idempotent: true,
}

type leadsIn struct {
	LensID  int64 `json:"lensId,omitempty" jsonschema:"default: the active lens"`
	Count   int   `json:"count,omitempty" min:"1" default:"20" jsonschema:"clamped to 50"`
	Verbose bool  `json:"verbose,omitempty" jsonschema:"every field of each lead"`
	pageIn
}

type leadsOut struct {
	Lens              lensRef             `json:"lens"`
	Pagination        api.Pagination      `json:"pagination"`
	HasMore           bool                `json:"has_more"`
	NextPage          *int                `json:"next_page"`
	ComputingWishlist bool                `json:"computing_wishlist"`
	ComputingScores   bool                `json:"computing_scores"`
	EmptyReason       *lookup.EmptyReason `json:"empty_reason"`
	ReadErrors        api.ReadErrors      `json:"read_errors,omitempty"`
	Leads             []row               `json:"leads"`
	NextSteps         *nextstep.Choice    `json:"next_steps"`
	NextCall          *tool.Call          `json:"next_call,omitempty"`
	api.Stamp
}

type lensRef struct {
	ID int64 `json:"id"`
}

func pullLeads(ctx context.Context, c *api.Client, in leadsIn) (leadsOut, error) {
	lens, err := c.LensOrActive(ctx, in.LensID)
	if err != nil {
		return leadsOut{}, err
	}
	in.LensID, in.Count = lens.Int(), min(in.Count, maxNewLeads)
	page, err := c.NewLeads(ctx, lens, in.Page, in.Count, in.Order)
	if err != nil {
		return leadsOut{}, err
	}
	out := leadsOut{Lens: lensRef{in.LensID}, Pagination: page.Pagination, ComputingWishlist: page.ComputingWishlist, ComputingScores: page.ComputingScores}
	computing := page.ComputingWishlist || page.ComputingScores
	if len(page.Items) == 0 && page.Pagination.Total == 0 {
		out.EmptyReason, err = lookup.WhyEmpty(ctx, c, lens, computing)
		out.ReadErrors.Add("empty_reason", err)
	}

	rows := newLeadRows(ctx, c, after(page.Items, in.After), in.Verbose, &out.ReadErrors)
	steps := func(more bool) *nextstep.Choice {
		return offer(c, more, enrichTop, qualifyTop, showMore, refine, research)
	}
	if len(rows) > 0 {
		out.NextSteps = steps(true) // at its longest, for Room
	} else if computing {
		out.NextSteps = offer(c, false, pullAgain, refine)
	}
	out.Leads = rows[:tool.Fit(rows, tool.Room(out))]
	if in.pageIn, out.HasMore = in.next(rows, len(out.Leads), page.Pagination); out.HasMore {
		out.NextCall = tool.NewCall(leadsTool, in)
		if in.After == "" {
			out.NextPage = &in.Page
		}
	} else if len(rows) > 0 {
		out.NextSteps = steps(false)
	}
	c.MarkSeen(ctx, lens, ids(out.Leads))
	return out, nil
}
