package catalog

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"handoff/shared/tool"
)

// schema reads the common keywords itself and leaves the rest to the library,
// which decodes each level several times over: too slow for a cold start.
func (l *loader) schema(n *yaml.Node, at place) *jsonschema.Schema {
	if !l.is(n, yaml.MappingNode, at, "a mapping") {
		return nil
	}
	var s jsonschema.Schema
	rest := map[string]any{}
	for _, e := range l.entries(n, at) {
		switch here := at.in(e.key); {
		case e.key == "type" && e.value.Kind == yaml.ScalarNode:
			l.decodeInto(&s.Type, e.value, here)
		case e.key == "description":
			l.decodeInto(&s.Description, e.value, here)
		case e.key == "required":
			l.decodeInto(&s.Required, e.value, here)
		case e.key == "items":
			l.decodeInto(&s.Items, e.value, here)
		case e.key == "properties":
			l.decodeInto(&s.Properties, e.value, here)
		default:
			rest[e.key] = l.plain(e.value, here)
		}
	}
	if len(rest) == 0 {
		return &s
	}
	whole := s
	text, err := json.Marshal(rest)
	if err == nil {
		err = whole.UnmarshalJSON(text)
	}
	if err != nil {
		l.reject(at, "is not a JSON Schema: "+err.Error(), "give that keyword a value of its type")
		return &s
	}
	for _, harmless := range []string{"title", "enum", "format", "examples", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"} {
		delete(rest, harmless)
	}
	l.intricate[&whole] = len(rest) > 0
	return &whole
}

func (l *loader) checkInput(s *jsonschema.Schema, at place) {
	unportable := tool.CheckPortable(s)
	for _, u := range unportable {
		l.require(false, at+place(strings.Join(append([]string{""}, u.Path...), ".")), "is refused by some hosts: "+u.Problem, u.Fix)
	}
	if s.Properties == nil && s.AdditionalProperties == nil {
		s.Properties = map[string]*jsonschema.Schema{} // it takes no arguments, so it can require none
	}
	l.checkKeywords(s, at)
	l.checkResolves(s, at, unportable == nil)
}

// checkResolves resolves only the parts that can fail to. The whole is resolved when its tool is first used.
func (l *loader) checkResolves(s *jsonschema.Schema, at place, portable bool) {
	switch {
	case s == nil:
	case l.intricate[s]:
		if _, err := s.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: portable}); err != nil {
			l.require(false, at, "does not resolve: "+err.Error(), "correct that part of the schema")
		}
	default:
		l.checkResolves(s.Items, at.in("items"), portable)
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			l.checkResolves(s.Properties[name], at.in("properties").in(name), portable)
		}
	}
}

// checkKeywords finds the slips that JSON Schema itself lets pass.
func (l *loader) checkKeywords(s *jsonschema.Schema, at place) {
	if s == nil {
		return
	}
	types := []string{"string", "integer", "number", "boolean", "array", "object", "null"}
	l.require(s.Type == "" || slices.Contains(types, s.Type), at.in("type"), "is not a type", "use one of: "+strings.Join(types, ", "))
	// These could clash between parts that are resolved apart.
	l.require(s.ID+s.Anchor+s.DynamicAnchor == "" || !strings.Contains(string(at), ".input."), at, "has an $id or anchor, which nothing can refer to", "remove it")
	for _, key := range slices.Sorted(maps.Keys(s.Extra)) {
		common := []string{"type", "description", "properties", "required", "items", "enum", "default", "examples", "minimum", "maximum", "pattern"}
		l.require(strings.HasPrefix(key, "x-"), at.in(key), "is an unknown keyword", suggest(key, common))
	}
	for _, option := range s.Enum {
		_, isText := option.(string)
		l.require(option == nil || s.Type == "" || isText == (s.Type == "string"), at.in("enum"), "has a value that is not of type "+s.Type, "put text in quotes, and nothing else")
	}
	l.require(!isRounded(reflect.ValueOf(s.Enum)), at.in("enum"), roundedProblem, "list the values in the description instead")
	for _, name := range s.Required {
		_, declared := s.Properties[name]
		l.require(s.Properties == nil || declared, at.in("required"), "names "+name+", which is not a property", "add it to properties, or remove it")
	}
	l.checkKeywords(s.Items, at.in("items"))
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		l.checkKeywords(s.Properties[name], at.in("properties").in(name))
	}
}
