package catalog

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
)

// exactDigits is how many digits any float64 holds.
const exactDigits = 15

const roundedProblem = "has a number so long that it would lose digits"

// isRounded reports whether a library's JSON value holds a number that a float64 may not have kept.
func isRounded(v reflect.Value) bool {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		for _, item := range v.Seq2() {
			if isRounded(item) {
				return true
			}
		}
	}
	return v.CanFloat() && math.Abs(v.Float()) >= 1<<53
}

// givenNull is a null that the caller sent. JMESPath treats it as false, but passes it on.
type givenNull *struct{}

// values carries JSON through the JMESPath library, which compares only
// float64. Each longer number travels as a nearby float of its own, in the
// same order, and gets its digits back on the way out.
type values struct {
	overArguments bool
	standIn       map[json.Number]float64
	digits        map[float64]json.Number
	texts         map[string]string // what to_string makes of a stand-in, to its digits
}

func newValues(e *Expr, data any) *values {
	v := &values{e.overArguments, map[json.Number]float64{}, map[float64]json.Number{}, map[string]string{}}
	v.collect(data)
	long := slices.SortedFunc(maps.Keys(v.standIn), func(a, b json.Number) int {
		outward := cmp.Compare(a, b) // equal floats share a sign and nearly always a length
		if a[0] == '-' {
			outward = -outward
		}
		return cmp.Or(cmp.Compare(v.standIn[a], v.standIn[b]), outward)
	})
	last := math.Inf(-1)
	for _, n := range long {
		last = max(v.standIn[n], math.Nextafter(last, math.Inf(1)))
		v.standIn[n], v.digits[last] = last, n
		if strings.Contains(e.source, "to_string") {
			v.texts[floatText(last)] = n.String()
		}
	}
	return v
}

func (v *values) collect(data any) {
	switch d := data.(type) {
	case json.Number:
		if f, err := d.Float64(); len(d) > exactDigits || (err != nil && d != "") {
			v.standIn[d] = f
		}
	case []any:
		for _, item := range d {
			v.collect(item)
		}
	case map[string]any:
		for _, item := range d {
			v.collect(item)
		}
	}
}

func (v *values) in(data any) any {
	switch d := data.(type) {
	case nil:
		if v.overArguments {
			return givenNull(nil)
		}
	case json.Number:
		if f, ok := v.standIn[d]; ok {
			return f
		}
		f, _ := d.Float64() // collect gave a stand-in to those that fail
		return f
	}
	return mapChildren(data, v.in, false)
}

func (v *values) out(data any) any {
	switch d := data.(type) {
	case givenNull:
		return nil
	case float64:
		if text := cmp.Or(v.digits[d].String(), floatText(d)); text != "" {
			return json.Number(text)
		}
		return nil
	case string:
		return cmp.Or(v.texts[d], d)
	}
	return mapChildren(data, v.out, v.overArguments)
}

// floatText is empty for what JSON cannot hold, such as the average of nothing.
func floatText(f float64) string {
	text, _ := json.Marshal(f)
	return string(text)
}

// mapChildren copies a list or object with convert applied to its values, and returns anything else as it is.
func mapChildren(data any, convert func(any) any, dropNil bool) any {
	switch d := data.(type) {
	case []any:
		list := make([]any, len(d))
		for i, item := range d {
			list[i] = convert(item)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(d))
		for key, item := range d {
			if item != nil || !dropNil {
				object[key] = convert(item)
			}
		}
		return object
	}
	return data
}
