package app

import (
	"os"
	"runtime"
)

// TuneRuntime is for a main that serves MCP. A call is short bursts of work
// between waits for the backend, and waking a second thread for each costs more
// CPU than it saves time. GOMAXPROCS, if it is set, wins.
func TuneRuntime() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
}
