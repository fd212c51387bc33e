package endpoint

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"handoff/shared/backend"
	"handoff/shared/observe"
	"handoff/shared/tool"
)

// seen is what a client can tell of a reply.
type seen struct {
	Status int
	Header http.Header
	Body   any
}

// TestDirectAnswersAreTheSDKs sends each request twice. The second has the id
// 1.0, which is not plain, so it goes to the SDK, which answers it as 1.
func TestDirectAnswersAreTheSDKs(t *testing.T) {
	const (
		revision     = `"io.modelcontextprotocol/protocolVersion":"2026-07-28"`
		capabilities = `"io.modelcontextprotocol/clientCapabilities"`
		clientInfo   = `"io.modelcontextprotocol/clientInfo"`
		legacy       = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"start","arguments":{"note":"<é>"}}}`
		modern       = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"start","_meta":{` +
			revision + `,` + capabilities + `:{},` + clientInfo + `:{"name":"host"}}}}`
	)
	type header = map[string]string
	for name, tc := range map[string]struct {
		body, old, new string
		header         header // an empty value removes one
		direct         bool
	}{
		"no revision":              {body: legacy, direct: true},
		"2024-11-05":               {body: legacy, header: header{versionHeader: "2024-11-05"}, direct: true},
		"2025-11-25":               {body: legacy, header: header{versionHeader: "2025-11-25"}, direct: true},
		"a charset":                {body: legacy, header: header{"Content-Type": "Application/JSON; charset=utf-8"}, direct: true},
		"a progress token":         {body: legacy, old: `"name"`, new: `"_meta":{"progressToken":7},"name"`, direct: true},
		"an unknown tool":          {body: legacy, old: "start", new: "other", direct: true},
		"no name":                  {body: legacy, old: `"name"`, new: `"Name"`, direct: true},
		"bad arguments":            {body: legacy, old: `{"note":"<é>"}`, new: `[1]`, direct: true},
		"null arguments":           {body: legacy, old: `{"note":"<é>"}`, new: `null`, direct: true},
		"modern":                   {body: modern, direct: true},
		"modern, nameless":         {body: modern, old: clientInfo, new: `"x"`, direct: true},
		"a task":                   {body: modern, old: `:{},`, new: `:{"extensions":{"io.modelcontextprotocol/tasks":{}}},`, direct: true},
		"an unknown revision":      {body: legacy, header: header{versionHeader: "2025-01-01"}},
		"a form":                   {body: legacy, header: header{"Content-Type": "text/plain"}},
		"no type":                  {body: legacy, header: header{"Content-Type": ""}},
		"a broken type":            {body: legacy, header: header{"Content-Type": "application/json; charset"}},
		"a resumed stream":         {body: legacy, header: header{"Last-Event-Id": "a_1"}},
		"JSON-RPC 1":               {body: legacy, old: "2.0", new: "1.0"},
		"no params":                {body: legacy, old: `"params"`, new: `"Params"`},
		"null params":              {body: legacy, old: `"params":`, new: `"params":null,"x":`},
		"a numeric name":           {body: legacy, old: `"start"`, new: `7`},
		"a batch":                  {body: "[" + legacy + "]"},
		"a modern header alone":    {body: legacy, header: header{versionHeader: firstModern, "Mcp-Method": callMethod, "Mcp-Name": "start"}},
		"a modern body alone":      {body: modern, header: header{versionHeader: ""}},
		"revisions that differ":    {body: modern, header: header{versionHeader: "2025-11-25"}},
		"a future revision":        {body: modern, old: "2026", new: "2099", header: header{versionHeader: "2099-07-28"}},
		"no Mcp-Method":            {body: modern, header: header{"Mcp-Method": ""}},
		"another Mcp-Name":         {body: modern, header: header{"Mcp-Name": "status"}},
		"no name in either":        {body: modern, old: `"start"`, new: `""`, header: header{"Mcp-Name": ""}},
		"no capabilities":          {body: modern, old: capabilities, new: `"x"`},
		"capabilities of no shape": {body: modern, old: `:{},`, new: `:7,`},
		"a client of no shape":     {body: modern, old: `{"name":"host"}`, new: `7`},
	} {
		synctest.Test(t, func(t *testing.T) {
			e, reachedSDK := countingEndpoint()
			send := func(body string) seen {
				r := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(body))
				r.Header = http.Header{"Authorization": {"Bearer t"}, "Content-Type": {"application/json"}}
				if tc.body == modern {
					r.Header[versionHeader], r.Header["Mcp-Method"], r.Header["Mcp-Name"] = []string{firstModern}, []string{callMethod}, []string{"start"}
				}
				for name, value := range tc.header {
					if r.Header.Del(name); value != "" {
						r.Header.Set(name, value)
					}
				}
				return answer(e, r)
			}
			body := strings.Replace(tc.body, tc.old, tc.new, 1)
			got := send(body)
			if direct := *reachedSDK == 0; direct != tc.direct {
				t.Errorf("%s: answered directly: %t", name, direct)
			}
			want := send(strings.Replace(body, `"id":1`, `"id":1.0`, 1))
			if diff := cmp.Diff(want, got); diff != "" || *reachedSDK == 0 {
				t.Errorf("%s: the SDK got %d requests, and its answer differs by %q", name, *reachedSDK, diff)
			}
		})
	}
}

func TestAHangUpIsLoggedAlikeOnBothPaths(t *testing.T) {
	for _, id := range []string{"1", "1.0"} {
		synctest.Test(t, func(t *testing.T) {
			var log strings.Builder
			ctx, hangUp := context.WithCancel(t.Context())
			e, _ := countingEndpoint()
			e.Log = observe.New(&log)
			ed, _ := e.Catalog.Current(ctx)
			ed.Tools[0] = tool.Define(tool.Spec{Name: "start"}, func(context.Context, struct{}) (struct{}, error) {
				hangUp()
				synctest.Wait()
				return struct{}{}, nil
			})
			r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":`+id+`,"method":"tools/call","params":{"name":"start"}}`))
			r.Header = http.Header{"Authorization": {"Bearer t"}, "Content-Type": {"application/json"}}
			if answer(e, r); !strings.Contains(log.String(), `"tool":"start","status":499,"outcome":"OK"`) {
				t.Errorf("id %s: %s", id, &log)
			}
		})
	}
}

// countingEndpoint serves a launcher and its status tool, and counts the requests that reach the SDK.
func countingEndpoint() (_ *Endpoint, reachedSDK *int) {
	type note struct {
		Note string `json:"note,omitempty"`
	}
	type running struct {
		note
		NextPoll *tool.Poll `json:"next_poll"`
	}
	run := func(_ context.Context, in note) (running, error) {
		return running{in, tool.NewPoll("status", in, 0)}, nil
	}
	e := New(Config{Version: "1", Log: observe.New(io.Discard), Catalog: Fixed(&Edition{
		Backend: &backend.Client{},
		SignIn:  func(context.Context, string, string) (backend.Identity, error) { return backend.Identity{}, nil },
		Tools: []*tool.Tool{
			tool.Define(tool.Spec{Name: "start", Follow: []string{"status"}}, run),
			tool.Define(tool.Spec{Name: "status", Effect: tool.Reads}, run),
		},
	})})
	sdk, reachedSDK := e.sdk, new(int)
	e.sdk = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		*reachedSDK++
		sdk.ServeHTTP(w, r)
	})
	return e, reachedSDK
}

// answer returns the reply to r without its request id.
func answer(e *Endpoint, r *http.Request) seen {
	w := httptest.NewRecorder()
	e.ServeHTTP(w, r)
	text := strings.ReplaceAll(w.Body.String(), w.Header().Get("X-Request-Id"), "")
	w.Header().Del("X-Request-Id")
	s := seen{Status: w.Code, Header: w.Header()}
	if json.Unmarshal([]byte(text), &s.Body) != nil {
		s.Body = text
	}
	return s
}
