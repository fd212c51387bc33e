package tests

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestCatalogCommandsOnAFolder(t *testing.T) {
	t.Parallel()
	const valid = "version: 1\nbackend: {kind: http, verify: none}\ntools:\n  - {name: ping, description: Ping., request: {path: /ping}}\n"
	env := []string{
		"STORE=" + filepath.Join(t.TempDir(), "my store"),
		"A=" + writeCatalog(t, valid), "B=" + writeCatalog(t, valid+"# b\n"), "C=" + writeCatalog(t, valid+"# c\n"),
		"A_FROM_WINDOWS=" + writeCatalog(t, "\ufeff"+strings.ReplaceAll(valid, "\n", "\r\n")),
		"BAD=" + writeCatalog(t, strings.Replace(valid, "description", "descripton", 1)),
	}
	// succeed returns standard output, all of which must match pattern.
	succeed := func(args, pattern string) string {
		t.Helper()
		stdout, stderr, code := shell(t, "handoff catalog "+args, env...)
		if code != 0 || !regexp.MustCompile("^"+pattern+"$").MatchString(stdout) {
			t.Fatalf("%s: got code %d and %q, want %q\n%s", args, code, stdout, pattern, stderr)
		}
		return strings.TrimSpace(stdout)
	}
	refuse := func(args string, wantCode int, want string) {
		t.Helper()
		if stdout, stderr, code := shell(t, "handoff catalog "+args, env...); code != wantCode || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: got code %d, want %d and only an error with %q: %s%s", args, code, wantCode, want, stdout, stderr)
		}
	}
	const id, older, current = `[0-9a-f]{16}\n`, `  \S+\n`, `  \S+  current\n`

	succeed(`check "$A"`, `.* is valid\n`)
	refuse(`check "$BAD"`, 2, "descripton")
	refuse(`check missing.yaml`, 2, "missing.yaml")

	a := succeed(`publish "$A" "$STORE"`, id)
	succeed(`publish "$A_FROM_WINDOWS" "$STORE"`, a+`\n`)
	b, c := succeed(`publish "$B" "$STORE"`, id), succeed(`publish "$C" "$STORE"`, id)
	refuse(`publish "$BAD" "$STORE"`, 2, "is not a valid catalog")
	succeed(`list "$STORE"`, c+current+b+older+a+older)

	succeed(`use "$STORE" `+strings.ToUpper(a), a+`\n`)
	refuse(`prune "$STORE" --keep -1`, 2, "0 or more")
	succeed(`prune "$STORE"`, "")
	succeed(`list "$STORE"`, c+older+b+older+a+current)

	succeed(`prune "$STORE" --keep 1`, b+`\n`)
	refuse(`use "$STORE" `+b, 1, b)
	refuse(`use "$STORE" latest`, 2, "not an epoch id")
	succeed(`prune "$STORE" --keep 0`, c+`\n`)
	succeed(`list "$STORE"`, a+current)
}
