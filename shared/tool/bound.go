package tool

import (
	"encoding/json"
	"maps"
	"slices"

	"handoff/shared/fault"
)

// ResultLimit is the size in bytes, and so at most in characters, that a result stays under.
const ResultLimit = 50_000

// Size returns the bytes that a value takes in a result's list, its comma included.
func Size(value any) int { return len(encode(value)) + len(",") }

// Room returns the bytes that are left for rows in a result that holds frame so
// far. Some are kept back for the call that gets the rest.
func Room(frame any) int { return ResultLimit - 1000 - len(encode(frame)) }

// Fit returns how many leading rows fit in room bytes. It is at least one, so
// that paging always moves on.
func Fit[T any](rows []T, room int) int {
	for i, row := range rows {
		if room -= Size(row); room < 0 {
			return max(i, 1)
		}
	}
	return len(rows)
}

// cut tells the caller what a result lost to the limit.
type cut struct {
	Field   string `json:"field"`
	Kept    int    `json:"kept"`
	Dropped int    `json:"dropped"`
}

// bound is the last resort for a result that its tool did not page: it cuts the
// longest lists, and says so in _truncated. The calls to make next stay whole.
func bound(result json.RawMessage) (json.RawMessage, error) {
	const maxCuts = 8
	if len(result) < ResultLimit {
		return result, nil
	}
	var root map[string]any
	if err := decode(result, &root); err != nil {
		return nil, err
	}
	var cuts []cut
	for len(result) >= ResultLimit {
		var longest list
		longest.search("", root, nil)
		if longest.items == nil || len(cuts) == maxCuts {
			return nil, fault.New(fault.APIError, "the result is longer than 50,000 characters and cannot be cut",
				"If this call changes something, that is done. Ask for less")
		}
		const noteSize = 200
		keep := min(Fit(longest.items, ResultLimit-noteSize-len(longest.path)-(len(result)-longest.size)), len(longest.items)-1)
		longest.replace(longest.items[:keep])
		cuts = append(cuts, cut{Field: longest.path, Kept: keep, Dropped: len(longest.items) - keep})
		root["_truncated"] = cuts
		result = encode(root)
	}
	return result, nil
}

type list struct {
	path    string
	items   []any
	size    int
	replace func([]any)
}

// search finds the longest list under value. It looks inside a list only when that has one item.
func (l *list) search(path string, value any, replace func([]any)) {
	switch v := value.(type) {
	case map[string]any:
		if path != "" {
			path += "."
		}
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if name != "next_poll" && name != "next_call" {
				l.search(path+name, v[name], func(items []any) { v[name] = items })
			}
		}
	case []any:
		if len(v) == 1 {
			before := l.size
			if l.search(path+"[0]", v[0], func(items []any) { v[0] = items }); l.size > before {
				return
			}
		}
		if size := len(encode(v)); len(v) > 0 && size > l.size {
			*l = list{path: path, items: v, size: size, replace: replace}
		}
	}
}
