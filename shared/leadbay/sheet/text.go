package sheet

import "strings"

// maxPreamble is how many lines may stand before a code block. A fence further down is more likely among rows.
const maxPreamble = 5

// prepare evens out line ends and returns the separators that the file may have. Every line keeps its number.
func prepare(text string) (string, []rune) {
	text = strings.ReplaceAll(strings.TrimLeft(text, "\ufeff"), "\r\n", "\n")
	if endsLinesWithCR(text) {
		text = strings.ReplaceAll(text, "\r", "\n") // as Excel for Mac saves them
	}
	text = unfence(text)
	body := strings.TrimLeft(text, "\n")
	first, _, _ := strings.Cut(body, "\n")
	declared, ok := strings.CutPrefix(strings.ToLower(strings.TrimLeft(first, `" `)), "sep=")
	if ok && declared != "" && strings.ContainsAny(declared[:1], ",;\t|") {
		return text[:len(text)-len(body)] + body[len(first):], []rune{rune(declared[0])}
	}
	return text, []rune{',', ';', '\t'}
}

// endsLinesWithCR looks at the first line end outside quotes, since a cell may hold another kind.
func endsLinesWithCR(text string) bool {
	quoted := false
	for i, c := range []byte(text) {
		if quoted = quoted != (c == '"'); !quoted && (c == '\r' || c == '\n') {
			return c == '\r' && !strings.HasPrefix(text[i:], "\r\n")
		}
	}
	return !strings.Contains(text, "\n")
}

// unfence returns the text of a file that was pasted as a Markdown code block, on the
// lines where it stood. The last fence closes the block, since a cell may hold others.
func unfence(text string) string {
	var number, at, opening, start, end int
	for line := range strings.Lines(text) {
		number++
		switch fence := isFence(line); {
		case fence && opening == 0:
			opening, start = number, at+len(line)
		case fence:
			end = at
		case opening == 0 && (number > maxPreamble || strings.Count(line, `"`)%2 == 1): // an odd quote may open a cell
			return text
		}
		at += len(line)
	}
	if end == 0 {
		return text
	}
	return strings.Repeat("\n", opening) + strings.TrimPrefix(text[start:end], "\ufeff")
}

// isFence reports whether a line is a fence alone, or with the name of a language.
func isFence(line string) bool {
	line = strings.TrimSpace(line)
	return (strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")) &&
		!strings.ContainsAny(strings.TrimLeft(line, "`~"), "`~\",;\t|")
}
