package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"handoff/shared/fault"
	"handoff/shared/observe"
)

const rpcVersion = "2.0"

// codeRefused is the JSON-RPC code of a request that was turned away before any method ran.
const codeRefused = -32000

// statusHungUp is what proxies log for a client that has left.
const statusHungUp = 499

// response remembers the status for the log line.
type response struct {
	http.ResponseWriter
	status   int
	override atomic.Int64 // replaces the status of a method's reply
}

func (r *response) WriteHeader(status int) {
	if r.status == 0 {
		r.status = cmp.Or(int(r.override.Load()), status)
		r.ResponseWriter.WriteHeader(r.status)
	}
}

func (r *response) Write(body []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	return r.ResponseWriter.Write(body)
}

// httpError is a fault that is answered with an HTTP status, not as a tool's result.
type httpError struct {
	status int
	rpc    int64
	id     json.RawMessage // of the message, if it was read
	err    error
}

func (e *httpError) Error() string { return e.err.Error() }
func (e *httpError) Unwrap() error { return e.err }

func refusal(status int, code fault.Code, message, hint string) *httpError {
	return &httpError{status: status, rpc: codeRefused, err: fault.New(code, message, hint)}
}

func refuse(ctx context.Context, w http.ResponseWriter, err error) {
	h, ok := errors.AsType[*httpError](err)
	switch {
	case ok:
	case errors.Is(err, context.Canceled):
		h = &httpError{status: statusHungUp, rpc: codeRefused}
	default:
		h = &httpError{status: http.StatusInternalServerError, rpc: jsonrpc.CodeInternalError}
	}
	writeJSON(w, h.status, rpcReply{Version: rpcVersion, ID: h.id, Error: &jsonrpc.Error{Code: h.rpc, Message: failure(ctx, err)}})
}

// rpcReply is a JSON-RPC response that the endpoint writes itself.
type rpcReply struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  mcp.Result      `json:"result,omitempty"`
	Error   *jsonrpc.Error  `json:"error,omitempty"`
}

// failure logs err as the request's outcome and returns the text that the caller reads.
func failure(ctx context.Context, err error) string {
	observe.Fail(ctx, err)
	return fault.Public(err).Error() + requestSuffix(ctx)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // a failure means that the client has gone
}

func allowOnly(w http.ResponseWriter, r *http.Request, methods ...string) error {
	if slices.Contains(methods, r.Method) {
		return nil
	}
	w.Header().Set("Allow", strings.Join(methods, ", "))
	return refusal(http.StatusMethodNotAllowed, fault.BadInput, "this path does not take that method", "Use "+methods[0])
}
