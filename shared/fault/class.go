package fault

import (
	"net/http"
	"slices"
	"strings"
)

// Class says who can mend a failure, and so whether an operator is paged for it.
type Class string

// The classes.
const (
	Nobody  Class = "" // nothing is wrong: the client hung up, or the work goes on
	Caller  Class = "caller"
	Quota   Class = "quota"
	Backend Class = "backend"
	Ours    Class = "ours"
)

// backendEndings mark the family codes that stand for a failure of the backend.
var backendEndings = []string{"_FAILED", "_TIMEOUT", "_UNAVAILABLE", "_RESPONSE"}

// objections are the statuses that have no code of their own, yet object to what was asked.
var objections = []int{http.StatusConflict, http.StatusGone, http.StatusPreconditionFailed, http.StatusRequestEntityTooLarge}

// Class returns the fault's class. A code that a family or a catalog declares
// goes by the backend's status if there was one, and otherwise by its ending.
func (e *Error) Class() Class {
	switch e.Code {
	case Cancelled, StillStarting, Unfinished:
		return Nobody
	case BadInput, AuthExpired, Forbidden, NotFound, UnknownTool, NotInProfile, NotSupported, StaleEpoch:
		return Caller
	case QuotaExceeded, RateLimited, BillingSuspended:
		return Quota
	case APIError, Timeout, OutcomeUnknown:
		if slices.Contains(objections, e.Reply.Status) {
			return Caller
		}
		return Backend
	case Internal, CatalogUnavailable:
		return Ours
	}
	name, status := string(e.Code), e.Reply.Status
	switch {
	case status == http.StatusPaymentRequired, status == http.StatusTooManyRequests, strings.HasSuffix(name, "_BILLING_REQUIRED"):
		return Quota
	case status >= http.StatusInternalServerError, status == 0 && e.Code.endsIn(backendEndings):
		return Backend
	default:
		return Caller
	}
}
