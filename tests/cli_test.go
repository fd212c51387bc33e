package tests

import (
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"

	"handoff/shared/leadbay/sandbox"
	"handoff/tests/harness"
)

func TestServeImportsWithTheLineThatItPrints(t *testing.T) {
	t.Parallel()
	server, _ := serve(t)
	line := printed(t, server, `claude mcp add --transport http handoff (\S+) --header "Authorization: Bearer (\S+)"`)
	session := harness.Connect(t, line[0], line[1])

	started := startImport(t, session, 3, false)
	wantImported(t, session, started, 3)

	if code := server.Stop(t, os.Interrupt); code != 0 {
		t.Errorf("an interrupt ended serve with code %d", code)
	}
}

func TestServeReportsOnAnImportOfAnEarlierProcess(t *testing.T) {
	t.Parallel()
	box := harness.Start(t, nil, harness.CommandLine(t), "sandbox", "--addr", "127.0.0.1:0", "--instant")
	backend := "HANDOFF_BACKEND_URL=" + printed(t, box, `HANDOFF_BACKEND_URL='(\S+)'`)[0]

	first, url := serve(t, backend)
	session := harness.Connect(t, url, sandbox.TokenFR)
	started := startImport(t, session, 3, false)
	wantImported(t, session, started, 3)
	first.Stop(t, syscall.SIGTERM)

	_, url = serve(t, backend)
	wantImported(t, harness.Connect(t, url, sandbox.TokenFR), started, 3)
}

func TestCommandLineAnswers(t *testing.T) {
	t.Parallel()
	taken := httptest.NewServer(nil)
	defer taken.Close()
	for _, tc := range []struct {
		name string
		args []string
		code int
		want string
	}{
		{"demo", []string{"demo"}, 0, "All 250 rows are in"},
		{"version", []string{"--version"}, 0, "handoff version "},
		{"misspelt command", []string{"serv"}, 2, "Did you mean this?\n\tserve"},
		{"unknown flag", []string{"serve", "--port", "80"}, 2, "see 'handoff serve --help'"},
		{"address without a port", []string{"serve", "--addr", "127.0.0.1"}, 2, "missing port"},
		{"flags that clash", []string{"call", "--each", "--output", "a.csv", "health_check"}, 2, "--each"},
		{"address in use", []string{"sandbox", "--addr", taken.Listener.Addr().String()}, 1, "choose another HOST:PORT with --addr"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			p := harness.Start(t, nil, harness.CommandLine(t), tc.args...)
			if code := p.Wait(t); code != tc.code || !strings.Contains(p.Output(), tc.want) {
				t.Errorf("got code %d, want %d and the words %q", code, tc.code, tc.want)
			}
		})
	}
}
