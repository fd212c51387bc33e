package sheet

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// figure matches a signed number, amount or phone number: text that can call no function and name no other file.
var figure = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[+-]([\d\p{Zs}\p{Pd}\p{Sc}().,/%]|[,/] ?\+\d)*(\de[+-]?\d+|\d,? ?(x|ext\.?|poste) ?\d+)?$`)
})

// Defuse puts an apostrophe before text that a spreadsheet would run as a
// formula. Signed numbers and phone numbers stay as they are.
func Defuse(cell string) string {
	text := trim(cell)
	if text == "" || !strings.ContainsAny(text[:1], "=+-@") || figure().MatchString(text) {
		return cell
	}
	return "'" + cell
}

// CellText returns a JSON value as the text of a cell. It reports false for a list or an object.
func CellText(value any) (string, bool) {
	switch v := value.(type) {
	case nil:
		return "", true
	case string:
		return v, true
	case json.Number:
		return v.String(), true
	case bool:
		return strconv.FormatBool(v), true
	}
	return "", false
}

// IsBlank reports whether a cell shows nothing.
func IsBlank(cell string) bool { return trim(cell) == "" }

// trim drops spaces, and the invisible marks that come with pasted text, such as a BOM.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}
