package app_test

import (
	"strings"
	"testing"
	"time"

	"handoff/shared/app"
	"handoff/shared/apptest"
	"handoff/shared/leadbay/sandbox"
)

func TestBadSettingsRefuseToStart(t *testing.T) {
	for want, settings := range map[string]app.Settings{
		"HANDOFF_BACKEND_URL is not set": {},
		"HANDOFF_BACKEND_URL must":       {BackendURL: "api.example"},
		"HANDOFF_PUBLIC_URL must":        {BackendURL: "https://api-{region}.example", PublicURL: "mcp.example"},
	} {
		if _, err := app.New(settings, app.Options{}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSAMLocalHasNoQueue(t *testing.T) {
	t.Setenv("HANDOFF_QUEUE_URL", "FinisherQueue")
	t.Setenv("AWS_SAM_LOCAL", "true")
	if s, err := app.ReadSettings(); err != nil || s.QueueURL != "" {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestConcurrencyIsASetting(t *testing.T) {
	apptest.RunWith(t, sandbox.Options{Latency: time.Second}, func(t *testing.T, w *apptest.World) {
		s := w.Start(func(s *app.Settings, _ *app.Options) { s.Concurrency = 2 }).Connect(sandbox.TokenUS)
		start := time.Now()
		s.Call("leadbay_resolve_import_rows", apptest.Args{
			"records":           []apptest.Args{{"n": "a"}, {"n": "b"}, {"n": "c"}, {"n": "d"}, {"n": "e"}, {"n": "f"}},
			"identity_mappings": apptest.Args{"name": "n"},
		}).Want("")
		if rounds := time.Since(start) / time.Second; rounds != 3 {
			t.Errorf("six reads took %d rounds on the fake clock, want 3", rounds)
		}
	})
}

func TestAConcurrencyThatIsNoNumberIsNamed(t *testing.T) {
	t.Setenv("HANDOFF_BACKEND_CONCURRENCY", "many")
	if _, err := app.ReadSettings(); err == nil || !strings.HasPrefix(err.Error(), "HANDOFF_BACKEND_CONCURRENCY must") {
		t.Errorf("got %v", err)
	}
}
