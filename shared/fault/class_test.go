package fault_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"handoff/shared/fault"
)

// A new code whose name puts it in another class than the manual does fails here.
func TestEveryCodeHasItsDocumentedClass(t *testing.T) {
	manual, err := os.ReadFile("../../docs/observability.md")
	if err != nil {
		t.Fatal(err)
	}
	documented := map[string]fault.Class{}
	for label, class := range map[string]fault.Class{"none": fault.Nobody, "`quota`": fault.Quota, "`backend`": fault.Backend, "`ours`": fault.Ours} {
		_, section, _ := strings.Cut(string(manual), "## Error classes")
		_, row, _ := strings.Cut(section, "\n| "+label+" |")
		row, _, _ = strings.Cut(row, "\n")
		for _, code := range regexp.MustCompile(`[A-Z_]{4,}`).FindAllString(row, -1) {
			documented[code] = class
		}
	}
	declaration, declared, tree := regexp.MustCompile(`Code += "([A-Z_]+)"`), map[string]bool{}, os.DirFS("..")
	inline := regexp.MustCompile(`fault\.(New\(|Error\{\s*Code: )"\w+"`)
	err = fs.WalkDir(tree, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(tree, path)
		if found := inline.Find(source); found != nil {
			t.Errorf("%s: declare the code in %s as a constant, so that its class is checked", path, found)
		}
		for _, found := range declaration.FindAllStringSubmatch(string(source), -1) {
			declared[found[1]] = true
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for code := range declared {
		want, listed := documented[code]
		if !listed {
			want = fault.Caller
		}
		if got := fault.New(fault.Code(code), "", "").Class(); got != want {
			t.Errorf("%s is %q, and documented as %q", code, got, want)
		}
	}
	for code := range documented {
		if !declared[code] {
			t.Errorf("%s is documented, and declared nowhere", code)
		}
	}
}

func TestTheBackendsStatusDecidesWhereTheCodeCannot(t *testing.T) {
	for _, tc := range []struct {
		code   fault.Code
		status int
		want   fault.Class
	}{
		{"VALIDATION_FAILED", 422, fault.Caller}, {"INDEX_DOWN", 503, fault.Backend}, {"NO_CREDIT", 402, fault.Quota},
		{fault.APIError, 409, fault.Caller}, {fault.APIError, 302, fault.Backend},
	} {
		if got := (&fault.Error{Code: tc.code, Reply: fault.Reply{Status: tc.status}}).Class(); got != tc.want {
			t.Errorf("%s after %d is %q, want %q", tc.code, tc.status, got, tc.want)
		}
	}
}
