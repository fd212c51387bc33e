//go:build chaos

package chaos

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"handoff/tests/harness"
)

const (
	instanceCount = 4
	meanKillGap   = 1500 * time.Millisecond
)

// fleet is the deployment: instances behind a proxy, and finishers behind a queue.
type fleet struct {
	url       string
	env       []string
	queue     *queue
	instances [instanceCount]atomic.Pointer[instance]
	finishers []atomic.Pointer[harness.Function]
	idle      chan int // indexes of the finishers that hold no message

	instancesKilled, finishersKilled int
}

type instance struct {
	*harness.Process
	addr string
}

// quiet keeps a failed run from printing the log of every process.
type quiet struct{ testing.TB }

func (quiet) Failed() bool { return false }

func startFleet(t *testing.T, backend string, finishers int) *fleet {
	f := &fleet{finishers: make([]atomic.Pointer[harness.Function], finishers), idle: make(chan int, finishers)}
	f.queue = startQueue(t, f.deliver)
	f.env = slices.Concat([]string{backend}, f.queue.env)
	for i := range f.instances {
		f.startInstance(t, i)
	}
	for i := range f.finishers {
		f.startFinisher(t, i)
		f.idle <- i
	}
	var turn atomic.Uint64
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "http", Host: f.instances[turn.Add(1)%instanceCount].Load().addr})
		},
		// As from API Gateway, a reply comes whole or not at all.
		ModifyResponse: func(r *http.Response) error {
			defer r.Body.Close()
			body, err := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			return err
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(proxy.Close)
	f.url = proxy.URL + "/mcp"
	return f
}

func (f *fleet) startInstance(t *testing.T, i int) {
	addr := harness.FreeAddr(t)
	process := harness.Start(quiet{t}, f.env, harness.CommandLine(t), "serve", "--addr", addr)
	process.AwaitListening(t, addr)
	f.instances[i].Store(&instance{process, addr})
}

func (f *fleet) startFinisher(t *testing.T, i int) {
	f.finishers[i].Store(harness.StartFunction(quiet{t}, "FinisherFunction", f.env...))
}

// deliver gives a message to the next idle finisher and reports whether that finished it.
func (f *fleet) deliver(ctx context.Context, m events.SQSMessage) bool {
	i := <-f.idle
	defer func() { f.idle <- i }()
	var reply events.SQSEventResponse
	err := f.finishers[i].Load().Invoke(ctx, events.SQSEvent{Records: []events.SQSMessage{m}}, &reply)
	return err == nil && len(reply.BatchItemFailures) == 0
}

// killUntil kills one process after another without warning. Each is replaced
// first, so that only the work that it holds is lost.
func (f *fleet) killUntil(t *testing.T, done <-chan struct{}) {
	roll := dice(100)
	for {
		select {
		case <-done:
			return
		case <-time.After(time.Duration(roll.Int64N(int64(2 * meanKillGap)))):
		}
		if f.instancesKilled <= f.finishersKilled {
			i := 1 + roll.IntN(instanceCount-1) // the first lives on, or few calls would last long enough to be late
			victim := f.instances[i].Load()
			f.startInstance(t, i)
			victim.Stop(t, os.Kill)
			f.instancesKilled++
			continue
		}
		i := roll.IntN(len(f.finishers))
		victim := f.finishers[i].Load()
		f.startFinisher(t, i)
		// The emulator's function would else outlive it and finish its message.
		for _, id := range victim.Children() {
			_ = syscall.Kill(id, syscall.SIGKILL) // it may have ended by itself
		}
		victim.Kill(t)
		f.finishersKilled++
	}
}
