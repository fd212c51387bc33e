package endpoint_test

import (
	"context"
	"encoding/base64"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/awslabs/aws-lambda-go-api-proxy/httpadapter"

	"handoff/shared/app"
	"handoff/shared/apptest"
	"handoff/shared/leadbay/sandbox"
)

const ping = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"health_check","arguments":{"ping":"héllo"}}}`

type header = map[string]string

// send makes a signed-in request. An empty value removes a header.
func send(i *apptest.Instance, method, path, body string, h header) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, apptest.Origin+path, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+sandbox.TokenUS)
	r.Header.Set("Content-Type", "application/json")
	for name, value := range h {
		if r.Header.Del(name); value != "" {
			r.Header.Set(name, value)
		}
	}
	w := httptest.NewRecorder()
	i.App.Handler().ServeHTTP(w, r)
	return w
}

func TestRequestsAsHostsSendThem(t *testing.T) {
	apptest.Run(t, func(t *testing.T, w *apptest.World) {
		i := w.Start(func(s *app.Settings, _ *app.Options) { s.AllowedOrigins = []string{" https://App.example/"} })
		for name, tc := range map[string]struct {
			method, path, body string
			header             header
			status             int
			text               string
		}{
			"no Accept":            {"POST", "/mcp", ping, nil, 200, "héllo"},
			"Accept JSON":          {"POST", "/mcp", ping, header{"Accept": "application/json"}, 200, "héllo"},
			"Accept a stream":      {"POST", "/mcp", ping, header{"Accept": "text/event-stream"}, 200, "héllo"},
			"charset and case":     {"POST", "/mcp", ping, header{"Content-Type": "Application/JSON; charset=UTF-8"}, 200, "héllo"},
			"trailing slash":       {"POST", "/mcp/", ping, nil, 200, "héllo"},
			"French path":          {"POST", "/fr/mcp", ping, nil, 200, "héllo"},
			"ChatGPT path":         {"POST", "/chatgpt/mcp/", ping, nil, 200, "héllo"},
			"lower-case scheme":    {"POST", "/mcp", ping, header{"Authorization": "bearer  " + sandbox.TokenUS}, 200, "héllo"},
			"stale session":        {"POST", "/mcp", ping, header{"Mcp-Session-Id": "from-another-server"}, 200, "héllo"},
			"batch":                {"POST", "/mcp", "[" + ping + "]", nil, 200, "héllo"},
			"allowed origin":       {"POST", "/mcp", ping, header{"Origin": "https://app.example"}, 200, "héllo"},
			"foreign origin":       {"POST", "/mcp", ping, header{"Origin": "https://evil.example"}, 403, "FORBIDDEN"},
			"loopback origin":      {"POST", "/mcp", ping, header{"Origin": "http://localhost:3000"}, 403, "FORBIDDEN"},
			"preflight":            {"OPTIONS", "/mcp", "", header{"Origin": "https://app.example", "Authorization": ""}, 204, ""},
			"foreign preflight":    {"OPTIONS", "/mcp", "", header{"Origin": "https://evil.example", "Authorization": ""}, 403, "FORBIDDEN"},
			"GET":                  {"GET", "/mcp", "", header{"Accept": "text/event-stream"}, 405, "Use POST"},
			"DELETE":               {"DELETE", "/mcp", "", nil, 405, "Use POST"},
			"notification":         {"POST", "/mcp", `{"jsonrpc":"2.0","method":"notifications/initialized"}`, nil, 202, ""},
			"unknown notification": {"POST", "/mcp", `{"jsonrpc":"2.0","method":"notifications/x"}`, nil, 202, ""},
			"unknown method":       {"POST", "/mcp", `{"jsonrpc":"2.0","id":"a","method":"x/y"}`, nil, 200, `"id":"a","error":{"code":-32601`},
			"not JSON":             {"POST", "/mcp", `{`, nil, 400, "-32700"},
			"too large":            {"POST", "/mcp", ping + strings.Repeat(" ", 4<<20), nil, 413, "4 MiB"},
			"too deep":             {"POST", "/mcp", strings.Repeat("[", 100_000), nil, 400, "nested"},
			"brackets in text":     {"POST", "/mcp", strings.Replace(ping, "héllo", `\"`+strings.Repeat("[", 99), 1), nil, 200, "[[["},
			"health":               {"GET", "/healthz", "", header{"Authorization": ""}, 200, `"ok"`},
			"other path":           {"POST", "/sse", ping, nil, 404, "/mcp"},
		} {
			res := send(i, tc.method, tc.path, tc.body, tc.header)
			if body := res.Body.String(); res.Code != tc.status || !strings.Contains(body, tc.text) || (tc.text == "") != (body == "") {
				t.Errorf("%s: got %d %s", name, res.Code, body)
			}
			if allowed := res.Header().Get("Access-Control-Allow-Origin"); res.Code < 300 && allowed != tc.header["Origin"] {
				t.Errorf("%s: allows origin %q", name, allowed)
			}
		}
	})
}

func TestABase64EventBody(t *testing.T) {
	apptest.Run(t, func(t *testing.T, w *apptest.World) {
		event := events.APIGatewayV2HTTPRequest{
			RawPath: "/mcp", IsBase64Encoded: true, Body: base64.StdEncoding.EncodeToString([]byte(ping)),
			Headers: header{"authorization": "Bearer " + sandbox.TokenUS, "content-type": "application/json"},
		}
		event.RequestContext.DomainName, event.RequestContext.HTTP.Method = "api.test", http.MethodPost
		res, err := httpadapter.NewV2(w.Start().App.Handler()).ProxyWithContext(t.Context(), event)
		if err != nil || !strings.Contains(res.Body, "héllo") {
			t.Errorf("got %+v, %v", res, err)
		}
	})
}

func TestEveryRevision(t *testing.T) {
	apptest.Run(t, func(t *testing.T, w *apptest.World) {
		for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
			s := w.Start().ConnectAt("/mcp", sandbox.TokenUS, revision)
			if got := s.Client.InitializeResult().ProtocolVersion; got != revision || len(s.Tools()) == 0 {
				t.Errorf("asked for %s, got %s and %d tools", revision, got, len(s.Tools()))
			}
			s.Call("health_check", apptest.Args{"ping": revision}).Want("", revision, `"profile":"full"`, `"epoch":"builtin"`, `"version":"dev"`)
		}
	})
}

func TestListeningHoldsNoStream(t *testing.T) {
	apptest.Run(t, func(t *testing.T, w *apptest.World) {
		// If the request were held, synctest would report a deadlock.
		res := send(w.Start(), "POST", "/mcp", `{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},
			"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`,
			header{"Mcp-Protocol-Version": "2026-07-28", "Mcp-Method": "subscriptions/listen"})
		if res.Code != http.StatusOK {
			t.Errorf("got %d %s", res.Code, res.Body)
		}
	})
}

func TestAForeignHostOnLoopbackIsRefusedUnlessATunnelIsNamed(t *testing.T) {
	apptest.Run(t, func(t *testing.T, w *apptest.World) {
		for _, tc := range []struct {
			listener, host, publicURL string
			status                    int
		}{
			{"127.0.0.1:8787", "rebound.example:8787", "", 403},
			{"[::1]:8787", "rebound.example", "", 403},
			{"127.0.0.1:8787", "localhost:8787", "", 200},
			{"127.0.0.1:8787", "[::1]:8787", "", 200},
			{"127.0.0.1:8787", "tunnel.example", "https://tunnel.example", 200},
			{"192.0.2.1:8787", "mcp.example", "", 200},
		} {
			listener := net.TCPAddrFromAddrPort(netip.MustParseAddrPort(tc.listener))
			ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, listener)
			r := httptest.NewRequestWithContext(ctx, http.MethodPost, "http://"+tc.host+"/mcp", strings.NewReader(ping))
			r.Header = http.Header{"Authorization": {"Bearer " + sandbox.TokenUS}, "Content-Type": {"application/json"}}
			res := httptest.NewRecorder()
			w.Start(func(s *app.Settings, _ *app.Options) { s.PublicURL = tc.publicURL }).App.Handler().ServeHTTP(res, r)
			if res.Code != tc.status {
				t.Errorf("%+v: got %d %s", tc, res.Code, res.Body)
			}
		}
	})
}
