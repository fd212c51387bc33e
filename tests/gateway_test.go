package tests

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"handoff/tests/harness"
)

const gatewayCatalog = `version: 1
backend:
  kind: http
  verify: none
  errors:
    - {status: 404, when: "code == 'TOOL_NOT_SUPPORTED'", code: TOOL_NOT_SUPPORTED}
defaults:
  request: {method: POST, path: "/tools/{tool}", body: "@"}
profiles:
  audit: {tools: ["audit_*"]}
tools:
`

func TestAGatewayOfTwoHundredTools(t *testing.T) {
	t.Parallel()
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch name := strings.TrimPrefix(r.URL.Path, "/tools/"); {
		case strings.HasPrefix(name, "legacy_"):
			http.Error(w, `{"code":"TOOL_NOT_SUPPORTED"}`, http.StatusNotFound)
		case name == "order_0":
			http.Error(w, `{"code":"NO_SUCH_ORDER"}`, http.StatusNotFound)
		default:
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(w, `{"got":%q}`, strings.Join([]string{r.Method, name, r.Header.Get("Authorization"), strings.ReplaceAll(string(body), `"`, "")}, " "))
		}
	}))
	defer gateway.Close()
	var tools strings.Builder
	for _, family := range []string{"audit", "order", "task", "legacy"} {
		for i := range 50 {
			fmt.Fprintf(&tools, "  - {name: %s_%d, description: Act on one record., input: {type: object, properties: {id: {type: integer}}}}\n", family, i)
		}
	}
	_, url := serve(t, "HANDOFF_BACKEND_URL="+gateway.URL, "HANDOFF_CATALOG="+writeCatalog(t, gatewayCatalog+tools.String()))

	full, audit := harness.Connect(t, url, "key"), harness.Connect(t, url+"/audit", "key")
	for session, want := range map[*mcp.ClientSession]int{full: 200, audit: 50} {
		list, err := session.ListTools(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		if len(list.Tools) != want+1 {
			t.Errorf("%d tools, want %d and health_check", len(list.Tools), want)
		}
	}
	wantText(t, audit, "audit_49", map[string]any{"id": "7"}, "POST audit_49 Bearer key {id:7}")
	wantText(t, audit, "task_1", nil, "TOOL_NOT_IN_PROFILE: ")
	wantText(t, full, "task_50", nil, "UNKNOWN_TOOL: ")
	wantText(t, full, "legacy_1", nil, "TOOL_NOT_SUPPORTED: ")
	wantText(t, full, "order_0", nil, "NOT_FOUND: ")
}
