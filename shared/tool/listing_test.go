package tool

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
)

func TestAListedSchemaIsWhatTheLibraryWrites(t *testing.T) {
	type row struct {
		Name string `json:"name" min:"1" max:"9" jsonschema:"a \"name\""`
	}
	type every struct {
		Wait
		Kinds  []string         `json:"kinds" enum:"a,b" min:"1" max:"3"`
		Count  uint8            `json:"count,omitempty" default:"2"`
		Best   *row             `json:"best"`
		ByName map[string]row   `json:"by_name,omitempty"`
		Rows   []map[string]any `json:"rows,omitempty"`
		Empty  struct{}         `json:"empty"`
	}
	input, err := inputSchema(reflect.TypeFor[every]())
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range []*jsonschema.Schema{input, outputSchema(reflect.TypeFor[every]())} {
		if diff := cmp.Diff(string(encode(s)), string(encode(list(s)))); diff != "" {
			t.Error(diff)
		}
	}
}
