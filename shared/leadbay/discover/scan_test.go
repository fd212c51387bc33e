package discover_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"handoff/shared/apptest"
	"handoff/shared/leadbay/sandbox"
)

const researchRoute = "/leads/{lead}/web_fetch"

type scanned struct {
	Matched []struct {
		ID      string                         `json:"lead_id"`
		Signals []struct{ Description string } `json:"matched_signals"`
	}
}

func TestScanMatchesWordsSinceADate(t *testing.T) {
	apptest.Run(t, func(t *testing.T, w *apptest.World) {
		w.Box.Inject(sandbox.Fault{Route: researchRoute, Status: http.StatusOK, Body: `{"content":{"📈 News":[
			{"description":"Levée de fonds","date":"2025-03-04"},{"description":"Old levee","date":"2025-03-03"},
			{"description":"Older levee","date":"March 3, 2025"},{"description":"Oldest levee","date":"2024-12"},
			{"description":"An M&A deal"},{"description":"Ma and pa"}]}}`})
		for _, since := range []string{"2025-03-04", "2025/3/4", "4 March 2025", "2025-03-04T00:00:00Z", "2025 March 4", "2025 03 04"} {
			got := apptest.As[scanned](w.Connect(sandbox.TokenUS).Call(scanTool, apptest.Args{"query": "LEVEE, m&a", "since": since, "leadIds": []string{sandbox.Acme}}))
			if len(got.Matched) != 1 || !slices.Equal(got.Matched[0].Signals, []struct{ Description string }{{"Levée de fonds"}, {"An M&A deal"}}) {
				t.Errorf("since %s: %+v", since, got)
			}
		}
	})
}

func TestScanTellsUnreadFromUnresearched(t *testing.T) {
	apptest.Run(t, func(_ *testing.T, w *apptest.World) {
		w.Box.Inject(sandbox.Fault{Route: researchRoute, Status: http.StatusPaymentRequired, When: func(r sandbox.Request) bool { return strings.Contains(r.Target, sandbox.Birch) }})
		w.Connect(sandbox.TokenUS).Call(scanTool, apptest.Args{"query": "hiring", "leadIds": []string{sandbox.Acme, sandbox.Birch}}).
			Want("", `"quota_exceeded":true`, `"location":null},{"lead_id":"`+sandbox.Birch+`","name":null,"location":null,"read_error":"QUOTA_EXCEEDED"}]`)
	})
}

func TestScanGoesOnWhereRoomOrTimeRanOut(t *testing.T) {
	for name, research := range map[string]sandbox.Fault{
		"room": {Body: `{"content":{"News":[{"description":"` + strings.Repeat("Hiring. ", 80) + `"}]}}`},
		"time": {Body: `{"content":{"News":[{"description":"Hiring"}]}}`, Delay: 4 * time.Second},
	} {
		apptest.Run(t, func(t *testing.T, w *apptest.World) {
			added := w.Box.AddLeads(sandbox.TokenUS, 290, followedUp)
			research.Route, research.Status = researchRoute, http.StatusOK
			w.Box.Inject(research)
			all := pages(t, w, w.Connect(sandbox.TokenUS).Call(scanTool, apptest.Args{"query": "hiring", "max_leads": 1000}).Want("", `"truncated_at":300`))
			var got []string
			for _, r := range all {
				for _, m := range apptest.As[scanned](r).Matched {
					got = append(got, m.ID)
				}
			}
			if len(all) < 2 || len(got) != 300 || !slices.Equal(got[20:], added[:280]) {
				t.Errorf("out of %s: %d pages matched %d leads, want 300", name, len(all), len(got))
			}
		})
	}
}
