package tool

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// MaxDescription is the length at which hosts start to cut or refuse a description.
const MaxDescription = 2048

// nameAlphabet is what hosts accept in an argument's name. The names inside an argument are free.
const nameAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"

// Unportable is a part of an input schema that some host refuses.
type Unportable struct {
	Path    []string // the keys that lead to it
	Problem string
	Fix     string
}

// CheckPortable lists everything in an input schema that some host refuses.
func CheckPortable(root *jsonschema.Schema) (found []Unportable) {
	var walk func(s *jsonschema.Schema, path ...string)
	walk = func(s *jsonschema.Schema, path ...string) {
		flag := func(bad bool, problem, fix string) {
			if bad {
				found = append(found, Unportable{Path: slices.Clone(path), Problem: problem, Fix: fix})
			}
		}
		if s == nil {
			s = &jsonschema.Schema{}
		}
		flag(s == root && s.Type != "object", "the root is not of type object", "write type: object")
		flag(s != root && s.Type == "" && s.Ref == "", "there is not exactly one type", "name one type, as a string")
		flag(s.Ref != "", "$ref is used", "write the schema out in place")
		flag(s.ExclusiveMinimum != nil || s.ExclusiveMaximum != nil, "an exclusive bound is used", "use minimum or maximum")
		flag(s.AnyOf != nil || s.OneOf != nil || s.AllOf != nil || s.Not != nil, "schemas are combined", "use one plain schema, and say the rule in the description")
		flag(s.Type == "array" && s.Items == nil, "an array has no items", "add items with the type of its elements")
		if s.Items != nil {
			walk(s.Items, append(path, "items")...)
		}
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			walk(s.Properties[name], append(path, "properties", name)...)
		}
	}
	walk(root)
	for _, name := range slices.Sorted(maps.Keys(root.Properties)) {
		if name == "" || len(name) > 64 || strings.Trim(name, nameAlphabet) != "" {
			found = append(found, Unportable{
				Path: []string{"properties", name}, Problem: "the name is not 1 to 64 letters, digits, _, . and -",
				Fix: `rename it, and give the API's name in query or body, as in '{"page[size]": page_size}'`,
			})
		}
	}
	return found
}
