// Package wire decodes the JSON that every call reads: a client's message and
// the backend's replies. It uses the MCP SDK's own decoder, so both read a
// message alike, and that decoder takes a fifth of encoding/json's time.
package wire

import (
	"errors"

	"github.com/segmentio/encoding/json"
)

// The decoder recurses, and has no limit of its own.
const (
	// MessageDepth is how deep a client's message may nest.
	MessageDepth = 64
	replyDepth   = 1000
)

// ErrTooDeep is the error for JSON that nests beyond its limit.
var ErrTooDeep = errors.New("nested too deep")

// Message decodes a JSON-RPC message or a part of one. Names must match in letter case.
func Message(data []byte, into any) error {
	return decode(data, into, MessageDepth, json.DontMatchCaseInsensitiveStructFields)
}

// Reply decodes a backend's reply. Numbers in open data keep their digits.
func Reply(data []byte, into any) error { return decode(data, into, replyDepth, json.UseNumber) }

func decode(data []byte, into any, maxDepth int, flags json.ParseFlags) error {
	if nestedBeyond(data, maxDepth) {
		return ErrTooDeep
	}
	rest, err := json.Parse(data, into, flags)
	if err == nil && len(rest) > 0 {
		return errors.New("text follows the JSON value")
	}
	return err
}

// nestedBeyond reports whether JSON nests deeper than limit, without building any of it.
func nestedBeyond(raw []byte, limit int) bool {
	depth, inString := 0, false
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '{', c == '[':
			if depth++; depth > limit {
				return true
			}
		case c == '}', c == ']':
			depth--
		}
	}
	return false
}
