// Package turn owns the wire format of the turn lifecycle extension, by which a
// client says which run of its assistant a call belongs to, and when that run
// has ended. Both the endpoint and the client speak it.
package turn

// Key names the extension in experimental capabilities and in a call's _meta.
const Key = "com.xiaomi.mimo/turn-lifecycle"

// Method is the notification that ends a turn. Its params are an [End].
const Method = "notifications/" + Key

// Version is the one that both sides must offer.
const Version = 1

// Capability is what a side offers under [Key].
type Capability struct {
	Version int `json:"version"`
}

// Context names a turn. SessionID is the client's conversation, not an MCP session.
type Context struct {
	SessionID string `json:"sessionId"`
	TurnID    string `json:"turnId"`
}

// Status says how a turn ended.
type Status string

// The ways a turn can end.
const (
	Completed Status = "completed"
	Cancelled Status = "cancelled"
	Failed    Status = "error"
)

// End is the notice that a turn is over.
type End struct {
	Context
	Status Status `json:"status"`
}
