package endpoint

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"handoff/shared/fault"
	"handoff/shared/observe"
	"handoff/shared/tool"
	"handoff/shared/turn"
)

// view is the MCP server that one URL shows of an edition.
//
// Its tools are not registered with the SDK, which would build every schema at
// start-up and validate before arguments can be repaired. The view answers
// tools/list and tools/call itself, and leaves the rest to the SDK.
type view struct {
	e       *Endpoint
	edition *Edition
	region  string
	profile Profile      // the URL's, under the deployment's cap
	allowed []*tool.Tool // by the cap alone
	tools   []*tool.Tool
	list    func() ([]*mcp.Tool, error)
	server  *mcp.Server
}

// viewAt returns the view at a path, built on first use.
func (e *Endpoint) viewAt(ed *Edition, path string) (*view, error) {
	at, err := ed.mountAt(path)
	if err != nil {
		return nil, err
	}
	key := strings.ToLower(path)
	stored, ok := ed.views.Load(key)
	if !ok {
		v, err := e.newView(ed, at)
		if err != nil {
			return nil, err
		}
		stored, _ = ed.views.LoadOrStore(key, v)
	}
	v, _ := stored.(*view)
	return v, nil
}

func (e *Endpoint) newView(ed *Edition, at mount) (*view, error) {
	v := &view{e: e, edition: ed, region: at.Region, profile: at.profile, allowed: ed.Tools}
	if e.Cap != "" {
		limit, err := ed.Profile(e.Cap)
		if err != nil {
			return nil, refusal(http.StatusServiceUnavailable, fault.Internal,
				"the catalog lacks the profile that HANDOFF_TOOL_PROFILE names", "Its operator must correct one of them")
		}
		v.allowed = limit.narrow(ed.Tools)
		v.profile = v.profile.under(limit)
	}
	v.tools = append([]*tool.Tool{v.healthCheck()}, v.profile.narrow(v.allowed)...)
	v.tools = slices.DeleteFunc(v.tools, func(t *tool.Tool) bool { return slices.Contains(at.Without, t.Name) })
	v.list = sync.OnceValues(v.describe)
	v.server = mcp.NewServer(e.implementation(), &mcp.ServerOptions{
		Instructions: strings.TrimSpace(ed.Instructions + "\n" + v.profile.Instructions),
		Capabilities: &mcp.ServerCapabilities{
			// Without listChanged, subscriptions/listen ends at once and holds no invocation.
			Tools:        &mcp.ToolCapabilities{},
			Prompts:      &mcp.PromptCapabilities{},
			Resources:    &mcp.ResourceCapabilities{},
			Experimental: map[string]any{turn.Key: turn.Capability{Version: turn.Version}},
			Extensions:   map[string]any{tasksExtension: struct{}{}},
		},
		CompletionHandler: v.complete,
		SetCacheable:      func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { *c = private },
	})
	offerTasks(v.server)
	v.offerPrompts()
	v.offerResources()
	v.server.AddReceivingMiddleware(v.intercept)
	return v, nil
}

func (e *Endpoint) implementation() *mcp.Implementation {
	return &mcp.Implementation{Name: "handoff", Version: e.Version}
}

// under returns the profile as a deployment's cap leaves it.
func (p Profile) under(limit Profile) Profile {
	if p.Name == FullProfile || p.Name == limit.Name {
		return limit
	}
	if limit.Name != FullProfile {
		p.ReadOnly, p.Instructions = p.ReadOnly || limit.ReadOnly, p.Instructions+"\n"+limit.Instructions
	}
	return p
}

// private keeps shared caches from serving one caller's answer to another.
var private = mcp.Cacheable{CacheScope: "private"}

func (v *view) note(ctx context.Context, client string) {
	observe.Note(ctx, func(l *observe.Line) {
		l.Profile, l.Epoch = v.profile.Name, v.edition.Epoch
		if client != "" {
			l.Client = fault.Clip(client, maxClientName)
		}
	})
}

// clientName returns the name that a request or its session gives, or "".
func clientName(req mcp.Request) string {
	if hello, ok := req.GetParams().(*mcp.InitializeParams); ok && hello != nil && hello.ClientInfo != nil {
		return hello.ClientInfo.Name
	}
	if named, ok := req.(interface{ ClientInfo() *mcp.Implementation }); ok && named.ClientInfo() != nil {
		return named.ClientInfo().Name
	}
	return ""
}

func (v *view) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (result mcp.Result, err error) {
		// The SDK calls this on a goroutine of its own, where a panic would end the process.
		var broke error
		defer func() {
			if broke != nil {
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: failure(ctx, broke)}
			}
		}()
		defer observe.Recover(ctx, &broke)
		v.note(ctx, clientName(req))

		switch req := req.(type) {
		case *mcp.ListToolsRequest:
			var tools []*mcp.Tool
			tools, broke = v.list()
			return &mcp.ListToolsResult{Tools: tools, Cacheable: private}, nil
		case *mcp.CallToolRequest:
			return v.call(ctx, req)
		case *mcp.ServerRequest[*taskParams]:
			return v.serveTask(ctx, method, req)
		}
		if result, err = next(ctx, method, req); err != nil {
			return nil, sdkRefusal(ctx, err)
		}
		if greeting, ok := result.(*mcp.InitializeResult); ok && greeting != nil {
			greeting.Capabilities.Extensions = nil // the tasks of 2025-11-25 are another, incompatible design
		}
		return result, nil
	}
}

func (v *view) describe() ([]*mcp.Tool, error) {
	entries := make([]*mcp.Tool, len(v.tools))
	for i, t := range v.tools {
		var err error
		if entries[i], err = t.Describe(v.profile.ReadOnly); err != nil {
			return nil, fmt.Errorf("%s: %w", t.Name, err)
		}
	}
	return entries, nil
}

// tool returns the view's tool of that name, or nil.
func (v *view) tool(name string) *tool.Tool { return named(v.tools, name) }

func named(tools []*tool.Tool, name string) *tool.Tool {
	if i := slices.IndexFunc(tools, func(t *tool.Tool) bool { return t.Name == name }); i >= 0 {
		return tools[i]
	}
	return nil
}
