package qualify

import (
	"context"
	"slices"
	"time"

	"handoff/shared/leadbay/api"
)

const (
	wishlistPage  = 50
	wishlistPages = 40
	// retryTime is how soon after a launch the same count is taken for a retry, even if the job has ended.
	retryTime = time.Minute
)

// pick chooses count leads from the top of the lens. Running leads come first,
// and what their job has finished counts too, so that a repeat of the call
// finds its own batch and not the next one.
func (l launcher) pick(ctx context.Context, b *batch) ([]string, error) {
	var scored, running, idle []string
	seen := map[string]bool{} // the order can change between pages
	for page := 0; page < wishlistPages && len(running)+len(idle) < l.count && !b.exhausted; page++ {
		list, err := l.c.Wishlist(ctx, l.lens, page, wishlistPage)
		if err != nil {
			return nil, err
		}
		for _, lead := range list.Items {
			switch {
			case seen[lead.ID]:
			case lead.AIScore != nil:
				scored = append(scored, lead.ID)
			case lead.WebFetchInProgress:
				running = append(running, lead.ID)
			default:
				idle = append(idle, lead.ID)
			}
			seen[lead.ID] = true
		}
		b.exhausted = page+1 >= list.Pagination.Pages
	}
	jobs, err := l.recentJobs(ctx)
	if err != nil {
		return nil, err
	}
	ended, err := l.justEnded(ctx, jobs, slices.Concat(scored, running))
	if b.repeated = len(ended) > 0; b.repeated || err != nil {
		b.unqualified, b.exhausted = len(idle), b.exhausted && len(idle) == 0
		return ended, err
	}
	count, ids := l.count, slices.Concat(running, idle)
	for _, n := range inProgress(jobs) {
		count -= n.BulkProgress.Success
	}
	count = min(max(count, len(running)), l.count, len(ids))
	b.counted = min(l.count, len(ids)) - count
	b.unqualified, b.exhausted = len(ids), b.exhausted && count == len(ids)
	return ids[:count], nil
}

// justEnded returns those of the launched leads that a job of this very count has just
// finished. Its answer may have been lost, and then this call is the retry.
func (l launcher) justEnded(ctx context.Context, jobs []api.Notification, launched []string) (ended []string, err error) {
	i := slices.IndexFunc(jobs, func(n api.Notification) bool {
		return !n.InProgress && n.BulkProgress.Total == l.count && time.Since(n.CreatedAt.Time) < retryTime
	})
	if i < 0 {
		return nil, nil
	}
	// A batch stands just before the leads that were never launched.
	for _, lead := range Read(ctx, l.c, l.lens, launched[max(0, len(launched)-2*wishlistPage):]) {
		if lead.State == Unread {
			return nil, lead.Err
		}
		if lead.researchedAt.After(jobs[i].CreatedAt.Add(-clockSkew)) {
			ended = append(ended, lead.ID)
		}
	}
	return ended, nil
}
