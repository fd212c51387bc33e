//go:build clients

package clients

import (
	"slices"
	"strings"
	"testing"

	"handoff/shared/leadbay/sandbox"
)

// inspected is what these tests read of the Inspector's output.
type inspected struct {
	Result struct {
		Tools   []struct{ Name string }
		Content []struct{ Text string }
	}
}

func TestInspector(t *testing.T) {
	t.Parallel()
	for era, initializes := range map[string]bool{"legacy": true, "modern": false} {
		t.Run(era, func(t *testing.T) {
			t.Parallel()
			d := deploy(t)
			inspect := func(args ...string) inspected {
				output := node(t, modules+"/@modelcontextprotocol/inspector/clients/launcher/build/index.js", append([]string{
					"--cli", d.origin + "/mcp", "--transport", "http", "--protocol-era", era, "--format", "json",
					"--stored-auth-only", "--header", "Authorization: Bearer " + sandbox.TokenUS,
				}, args...)...)
				if _, finding, found := strings.Cut(output, "Warning: tool"); found {
					t.Errorf("a schema is not portable: %.600s", finding)
				}
				return decode[inspected](t, output)
			}

			tools := inspect("--method", "tools/list", "--strict").Result.Tools
			if !slices.Contains(tools, struct{ Name string }{"leadbay_add_note"}) {
				t.Errorf("leadbay_add_note is not among %v", tools)
			}

			const note = "Met at the expo"
			content := inspect("--method", "tools/call", "--tool-name", "leadbay_add_note", "--tool-arg", "leadId="+sandbox.Acme, "note="+note).Result.Content
			if len(content) != 1 || !strings.Contains(content[0].Text, note) {
				t.Errorf("the call answered %v", content)
			}
			if notes := d.box.Notes(sandbox.TokenUS, sandbox.Acme); !slices.Equal(notes, []string{note}) {
				t.Errorf("the backend has the notes %+v, want one that says %q", notes, note)
			}
			if got := len(d.logUntil(t, "tools/call")["initialize"]) > 0; got != initializes {
				t.Errorf("the Inspector sent initialize: %t, want %t", got, initializes)
			}
		})
	}
}
