package sandbox

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

const (
	goodMapping = `{"fields":{"Site":"LEAD_WEBSITE"},"statuses":{}}`
	allRecords  = "/records?automatic_match=true&manual_match=true&no_match=true&matching=true&importing=true&imported=true"
)

// expect sends "METHOD /path" and checks the status and parts of the reply.
func expect(t *testing.T, box *Sandbox, token, line, body string, status int, parts ...string) {
	t.Helper()
	method, target, _ := strings.Cut(line, " ")
	r := httptest.NewRequestWithContext(t.Context(), method, target, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+token)
	r.Header.Set("Content-Type", "application/json")
	if strings.Contains(target, "file_name") {
		r.Header.Set("Content-Type", "text/csv")
	}
	w := httptest.NewRecorder()
	box.ServeHTTP(w, r)
	if w.Code != status {
		t.Errorf("%.80s: got %d %.300s, want %d", line, w.Code, w.Body, status)
	}
	for _, part := range parts {
		if !strings.Contains(w.Body.String(), part) {
			t.Errorf("%.80s: %.900s lacks %s", line, w.Body, part)
		}
	}
}

func uploadSample(t *testing.T, box *Sandbox) (path string) {
	t.Helper()
	expect(t, box, TokenUS, "POST /1.6/imports?file_name=a.csv", "Site,Note\nnew.example,\"a, b\"\ngmail.com,007\n", 200)
	return "/1.6/imports/" + box.Uploads()[0].ID
}

func TestStrictness(t *testing.T) {
	box := New(Options{Instant: true, ExtraUsers: 1})
	imp := uploadSample(t, box)
	commit := "POST " + imp + "/update_mappings"
	for _, tc := range []struct {
		token, line, body string
		status            int
		part              string
	}{
		{"nobody", "GET /1.6/users/me", "", 401, ""},
		{TokenUntagged, "GET /us/1.6/users/me", "", 401, ""},
		{TokenUntagged, "GET /fr/1.6/users/me", "", 200, orgFR},
		{TokenMember, "GET " + imp, "", 403, ""},
		{ExtraToken(0), "GET " + imp, "", 404, ""},
		{TokenUS, "GET /1.6/lenses?x=" + strings.Repeat("a", 8192), "", 400, "8192"},
		{TokenUS, "GET /1.6/lenses/71/leads/wishlist?count=1", "", 200, `"total":100`},
		{TokenUS, "GET /1.6/lenses/71/leads/" + Acme, "", 200, AcmeName},
		{TokenUS, "GET /1.6/lenses/71/leads/" + Outside, "", 404, ""},
		{TokenUS, commit, `{"fields":{"site":"LEAD_WEBSITE"},"statuses":{}}`, 400, "missing LEAD_NAME"},
		{TokenUS, commit, `{"fields":{"Site":"LEAD_WEBSITE"},"statuses":{"x":"won"}}`, 400, "deserialization"},
		{TokenUS, "POST /1.6/leads/resolve", `{"name":1}`, 400, "deserialization"},
		{TokenUS, "POST /1.6/leads/resolve", `{"website":"https://www.acme.example/"}`, 200, Acme},
		{TokenUS, "POST /1.6/leads/resolve", `{"name":"Summit Supply"}`, 200, "ambiguous"},
		{TokenUS, "POST /1.6/leads/resolve", `{"name":"Nobody"}`, 200, "none"},
		{TokenUS, "POST /1.6/leads/resolve", `{"city":"Austin"}`, 200, "unidentifiable"},
		{"", "GET /_sandbox/uploads", "", 200, `"commits":0`},
		{"", "POST /_sandbox/faults", `{"route":"/typo"}`, 400, "no route"},
	} {
		expect(t, box, tc.token, tc.line, tc.body, tc.status, tc.part)
	}
}

func TestImportWaitsForItsCommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		box := New(Options{})
		box.InjectImport(ImportFault{RecordsLag: time.Second})
		imp := uploadSample(t, box)
		commit := "POST " + imp + "/update_mappings"
		expect(t, box, TokenUS, commit, goodMapping, 400, "in_progress")
		time.Sleep(time.Hour)
		expect(t, box, TokenUS, "GET "+imp, "", 200, `"total_records":0`, `"Site":"LEAD_WEBSITE"`)
		expect(t, box, TokenUS, commit, goodMapping, 200)
		expect(t, box, TokenUS, "GET "+imp+"/leads", "", 400, "in_progress")
		time.Sleep(processingTime)
		expect(t, box, TokenUS, "GET "+imp+allRecords, "", 200, `"total":1`)
		time.Sleep(time.Second)
		expect(t, box, TokenUS, "GET "+imp+allRecords, "", 200, `"a, b"`, `"NO_MATCH","status":"IMPORTING"`)
		expect(t, box, TokenUS, "GET /1.6/notifications", "", 200, `"success_count":1,"failure_count":1`)
		expect(t, box, TokenUS, commit, goodMapping, 200)
		expect(t, box, TokenUS, "GET "+imp+"/leads", "", 400, "in_progress")
		if n := box.Uploads()[0].Commits; n != 2 {
			t.Errorf("recorded %d commits, want 2", n)
		}
	})
}

func TestFaultsStrikeInTurn(t *testing.T) {
	box := New(Options{})
	box.Inject(Fault{Route: "/lenses", Skip: 1, Times: 1, Status: 503})
	for _, status := range []int{200, 503, 200} {
		expect(t, box, TokenUS, "GET /1.6/lenses", "", status)
	}
}

func TestLostReplies(t *testing.T) {
	box := New(Options{})
	server := httptest.NewServer(box)
	defer server.Close()
	post := func(ctx context.Context, via http.RoundTripper) error {
		r, _ := http.NewRequestWithContext(ctx, http.MethodPost, server.URL+"/1.6/imports?file_name=a", strings.NewReader("a\nb\n"))
		r.Header = http.Header{"Authorization": {"Bearer " + TokenUS}, "Content-Type": {"text/csv"}}
		res, err := via.RoundTrip(r)
		if err != nil {
			return err
		}
		return res.Body.Close()
	}
	box.Inject(Fault{Drop: true, Times: 2})
	box.Inject(Fault{Stall: true})
	if err := post(t.Context(), box); !errors.Is(err, errConnection) {
		t.Errorf("in process: got %v", err)
	}
	if err := post(t.Context(), server.Client().Transport); !errors.Is(err, io.EOF) {
		t.Errorf("on a socket: got %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if err := post(ctx, box); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("stalled: got %v", err)
	}
	if n := len(box.Uploads()); n != 2 {
		t.Errorf("got %d uploads, want the 2 whose reply was dropped", n)
	}
}
