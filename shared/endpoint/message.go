package endpoint

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"handoff/shared/fault"
	"handoff/shared/observe"
	"handoff/shared/wire"
)

const (
	maxBody  = 4 << 20
	maxBatch = 20

	// firstModern is the first revision without initialize or sessions.
	firstModern   = "2026-07-28"
	versionHeader = "Mcp-Protocol-Version"
)

// methods are the requests that are answered. Only these names are logged.
var methods = []string{
	"initialize", "ping", "server/discover", "logging/setLevel", "subscriptions/listen", "completion/complete",
	"tools/list", "tools/call", "prompts/list", "prompts/get", "tasks/get", "tasks/update", "tasks/cancel",
	"resources/list", "resources/templates/list", "resources/read", "resources/subscribe", "resources/unsubscribe",
}

// message is the little that is read of a JSON-RPC message before the SDK gets it.
type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
}

// body is one message, or the several of a batch, which revisions before 2025-06-18 allow.
type body struct {
	messages []message
	batch    bool
}

// readMessage checks the request's body and puts it back for the SDK.
func readMessage(r *http.Request) (body, error) {
	tooLarge := refusal(http.StatusRequestEntityTooLarge, fault.BadInput, "the request is larger than 4 MiB", "Send the rows in several calls")
	if r.ContentLength > maxBody {
		return body{}, tooLarge
	}
	raw, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	switch {
	case err != nil:
		return body{}, refusal(http.StatusBadRequest, fault.BadInput, "the request's body could not be read", "Send it again")
	case len(raw) > maxBody:
		return body{}, tooLarge
	}
	r.Body = io.NopCloser(bytes.NewReader(raw))

	b := body{messages: make([]message, 1), batch: bytes.HasPrefix(bytes.TrimSpace(raw), []byte("["))}
	if b.batch {
		err = wire.Message(raw, &b.messages)
	} else {
		err = wire.Message(raw, &b.messages[0])
	}
	if errors.Is(err, wire.ErrTooDeep) {
		return body{}, refusal(http.StatusBadRequest, fault.BadInput, fmt.Sprintf("the request is nested more than %d deep", wire.MessageDepth), "Flatten it")
	}
	if err != nil {
		unparsed := refusal(http.StatusBadRequest, fault.BadInput, "the body is not a JSON-RPC message", "Send one JSON object")
		unparsed.rpc = jsonrpc.CodeParseError
		return body{}, unparsed
	}
	if len(b.messages) == 0 || len(b.messages) > maxBatch {
		return body{}, refusal(http.StatusBadRequest, fault.BadInput, fmt.Sprintf("a batch holds 1 to %d messages", maxBatch), "Send them one by one")
	}
	if method := b.messages[0].Method; slices.Contains(methods, method) {
		observe.Note(r.Context(), func(l *observe.Line) { l.Method = method })
	}
	return b, nil
}

func (m message) isNotification() bool {
	return m.ID == nil && m.Method != "" && (strings.HasPrefix(m.Method, "notifications/") || !slices.Contains(methods, m.Method))
}

func (b body) onlyNotifies() bool {
	return !slices.ContainsFunc(b.messages, func(m message) bool { return !m.isNotification() })
}

func (b body) initializes() bool { return b.messages[0].Method == "initialize" }

// checkMethod makes the checks that the SDK lacks. For an unknown method it has
// a plain-text 400 before 2026-07-28, which hosts take for a broken server.
func (b body) checkMethod(header http.Header) error {
	m, modern := b.messages[0], header.Get(versionHeader) >= firstModern
	isTask := slices.Contains(taskMethods, m.Method)
	switch {
	case b.batch || m.Method == "":
	case !modern && (isTask || !slices.Contains(methods, m.Method)):
		unknown := fault.New(fault.NotFound, fmt.Sprintf("there is no method %q", fault.Clip(m.Method, 80)), "")
		return &httpError{status: http.StatusOK, rpc: jsonrpc.CodeMethodNotFound, id: m.ID, err: unknown}
	case isTask:
		var params taskParams
		_ = wire.Message(m.Params, &params) // the SDK refuses bad ones
		name := header.Get("Mcp-Name")
		if name != params.TaskID && name != "=?base64?"+base64.StdEncoding.EncodeToString([]byte(params.TaskID))+"?=" {
			mismatch := fault.New(fault.BadInput, "the Mcp-Name header is not the taskId", "")
			return &httpError{status: http.StatusBadRequest, rpc: mcp.CodeHeaderMismatch, id: m.ID, err: mismatch}
		}
	}
	return nil
}
