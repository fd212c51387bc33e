package fault

import (
	"slices"
	"strings"
)

// Code names a kind of failure. Callers branch on it, so a published code never changes.
type Code string

// The codes that any tool can give. A family of tools declares its own beside them.
const (
	BadInput           Code = "BAD_INPUT"
	AuthExpired        Code = "AUTH_EXPIRED"
	Forbidden          Code = "FORBIDDEN"
	NotFound           Code = "NOT_FOUND"
	QuotaExceeded      Code = "QUOTA_EXCEEDED" // a top-up or the window's reset lifts it
	RateLimited        Code = "RATE_LIMITED"   // only waiting lifts it
	BillingSuspended   Code = "BILLING_SUSPENDED"
	APIError           Code = "API_ERROR"
	Timeout            Code = "TIMEOUT"
	Cancelled          Code = "REQUEST_CANCELLED"
	OutcomeUnknown     Code = "OUTCOME_UNKNOWN"
	StillStarting      Code = "STILL_STARTING"
	Unfinished         Code = "UNFINISHED" // a run of the finisher, which will be run again; only ever logged
	UnknownTool        Code = "UNKNOWN_TOOL"
	NotInProfile       Code = "TOOL_NOT_IN_PROFILE"
	NotSupported       Code = "TOOL_NOT_SUPPORTED" // by the backend's own allowlist
	StaleEpoch         Code = "STALE_EPOCH"
	CatalogUnavailable Code = "CATALOG_UNAVAILABLE"
	Internal           Code = "INTERNAL"
)

// passingEndings mark the family codes that stand for an outage, such as JOB_READ_TIMEOUT.
var passingEndings = []string{"_TIMEOUT", "_UNAVAILABLE", "_READ_FAILED"}

// Passing reports whether the same call may well succeed later with nothing changed.
func (c Code) Passing() bool {
	switch c {
	case APIError, Timeout, Cancelled, Internal, AuthExpired, RateLimited, QuotaExceeded:
		return true
	default:
		return c.endsIn(passingEndings)
	}
}

func (c Code) endsIn(endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(string(c), ending) })
}
