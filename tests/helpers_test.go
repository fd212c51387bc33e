package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"handoff/tests/harness"
)

// serve starts the command line's server and returns its MCP URL.
func serve(t *testing.T, env ...string) (*harness.Process, string) {
	t.Helper()
	p := harness.Start(t, env, harness.CommandLine(t), "serve", "--addr", "127.0.0.1:0")
	return p, printed(t, p, `MCP at (\S+)\n`)[0]
}

// printed waits for a program to print what pattern matches, and returns its groups.
func printed(t *testing.T, p *harness.Process, pattern string) []string {
	t.Helper()
	var match []string
	harness.Eventually(t, "the output matches "+pattern, func() bool {
		match = regexp.MustCompile(pattern).FindStringSubmatch(p.Output())
		return match != nil
	})
	return match[1:]
}

// shell runs a script that has handoff on its path.
func shell(t *testing.T, script string, env ...string) (stdout, stderr string, code int) {
	t.Helper()
	var out, errs strings.Builder
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &out, &errs
	cmd.Env = append([]string{"PATH=" + filepath.Dir(harness.CommandLine(t))}, env...)
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func writeCatalog(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "catalog.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// wantText checks a tool's answer, be it a result or an error.
func wantText(t *testing.T, session *mcp.ClientSession, name string, arguments any, want string) {
	t.Helper()
	reply, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		t.Fatal(err)
	}
	if text := reply.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, want) {
		t.Errorf("%s answered %s, want %s", name, text, want)
	}
}
