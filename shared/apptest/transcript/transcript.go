// Package transcript keeps what a program writes while a test reads it. It stands
// apart so that both apptest and the harness of the built binaries can import it.
package transcript

import (
	"strings"
	"sync"
)

// Buffer is safe for concurrent use. Its zero value is empty.
type Buffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

// String returns what has been written so far.
func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
