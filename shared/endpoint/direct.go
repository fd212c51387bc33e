package endpoint

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"handoff/shared/wire"
)

// For each request the SDK builds a session, parses the body several times into
// 300 KB of buffers and hands it across goroutines. Nearly every request is a
// tool call, which needs none of that, so a well-formed one is answered here.
// Nothing is refused here: whatever is in doubt goes to the SDK, which says why.

const callMethod = "tools/call"

// wellFormedCall returns the request's tool call if the SDK would accept it as it stands, or nil.
func wellFormedCall(header http.Header, b body) *mcp.CallToolRequest {
	m := b.messages[0]
	if b.batch || m.Method != callMethod || m.Version != rpcVersion || !isPlainID(m.ID) {
		return nil
	}
	media, _, err := mime.ParseMediaType(header.Get("Content-Type"))
	if err != nil || media != "application/json" || header.Values("Last-Event-Id") != nil {
		return nil
	}
	call := &mcp.CallToolRequest{}
	if wire.Message(m.Params, &call.Params) != nil || call.Params == nil || !agreesWithHeaders(call, header) {
		return nil
	}
	return call
}

// isPlainID reports whether an id is a string or an integer.
func isPlainID(id json.RawMessage) bool {
	_, err := strconv.Atoi(string(id))
	return err == nil || (len(id) > 0 && id[0] == '"')
}

// agreesWithHeaders reports whether a call says what its revision requires, in the body and in the headers alike.
func agreesWithHeaders(call *mcp.CallToolRequest, header http.Header) bool {
	revision := header.Get(versionHeader)
	if revision < firstModern {
		return call.ProtocolVersion() == "" && (revision == "" || slices.Contains(mcp.SupportedProtocolVersions(), revision))
	}
	_, namesClient := call.Params.Meta[mcp.MetaKeyClientInfo]
	return revision == firstModern && call.ProtocolVersion() == revision &&
		call.ClientCapabilities() != nil && namesClient == (call.ClientInfo() != nil) &&
		header.Get("Mcp-Method") == callMethod && call.Params.Name != "" && header.Get("Mcp-Name") == call.Params.Name
}

// answerCall runs a call and writes what the SDK would have.
func (v *view) answerCall(ctx context.Context, w http.ResponseWriter, id json.RawMessage, call *mcp.CallToolRequest) {
	// As under the SDK, a tool learns of the deadline from its budget, and of a hang-up from its visit.
	ctx = context.WithoutCancel(ctx)
	result, err := v.intercept(nil)(ctx, callMethod, call) // it passes no tool call on
	reply := rpcReply{Version: rpcVersion, ID: id, Result: result}
	if err != nil {
		reply.Error, _ = errors.AsType[*jsonrpc.Error](err) // a tool call has no other kind
	} else if call.ProtocolVersion() == firstModern {
		meta := mcp.Meta{mcp.MetaKeyServerInfo: v.e.implementation()}
		maps.Copy(meta, result.GetMeta())
		result.SetMeta(meta)
	}
	w.Header().Set("Cache-Control", "no-cache, no-transform")
	writeJSON(w, http.StatusOK, reply)
}
