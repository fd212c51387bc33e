package wire_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"handoff/shared/wire"
)

type phase struct {
	Finished bool `json:"finished"`
}

// reply has the kinds of field that the backend's replies are read into.
type reply struct {
	phase
	ID    string          `json:"id"`
	Count int             `json:"count"`
	Score *float64        `json:"score"`
	Next  *phase          `json:"next"`
	Rows  []phase         `json:"rows"`
	Raw   json.RawMessage `json:"raw"`
	Open  any             `json:"open"`
}

func TestRepliesReadAsWithEncodingJSON(t *testing.T) {
	for _, text := range []string{
		` {"id":"a\u00e9\ud83d\ude00\n","count":-3,"score":1e2,"finished":true,"next":{},"rows":[{"finished":true},{}],"raw":[1, 2]} `,
		`{"id":null,"count":null,"score":null,"next":null,"rows":null,"raw":null,"open":null}`,
		`{"open":{"id":9007199254740993,"list":[0.10,{"a":[]}]}}`,
		`{"ID":"case","unknown":{"id":"[[["},"id":"last"}`,
		"{\"id\":\"not \xff UTF-8\"}", `{"id":"\ud83d"}`, `{"rows":[]}`, `null`,
		`{"count":"3"}`, `{"count":1.5}`, `{"count":99999999999999999999}`, `{"rows":{}}`, `[]`, `{"id":"a",}`, `{"id"`, `<html>`,
	} {
		var want, got reply
		decoder := json.NewDecoder(bytes.NewReader([]byte(text)))
		decoder.UseNumber()
		wantErr, err := decoder.Decode(&want), wire.Reply([]byte(text), &got)
		if (err == nil) != (wantErr == nil) {
			t.Errorf("%s: got %v, want %v", text, err, wantErr)
		} else if diff := cmp.Diff(want, got, cmp.AllowUnexported(reply{})); err == nil && diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}

func TestAMessagesNamesAreExact(t *testing.T) {
	var got reply
	if err := wire.Message([]byte(`{"id":"meant","ID":"other"}`), &got); err != nil || got.ID != "meant" {
		t.Errorf("got %q, %v", got.ID, err)
	}
}

func TestDepth(t *testing.T) {
	nested := func(depth int) []byte {
		return []byte(strings.Repeat("[", depth) + `"\"[[\\"` + strings.Repeat("]", depth))
	}
	if err := wire.Message(nested(wire.MessageDepth), new(any)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if err := wire.Message(nested(wire.MessageDepth+1), new(any)); !errors.Is(err, wire.ErrTooDeep) {
		t.Errorf("past the limit: %v", err)
	}
}
