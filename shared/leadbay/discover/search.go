package discover

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"handoff/shared/fault"
	"handoff/shared/leadbay/api"
	"handoff/shared/leadbay/lookup"
)

// A search picks signals out of a lead's research.
type search struct {
	terms []string
	since time.Time
}

type signal struct {
	Label       string  `json:"section_label"`
	Emoji       *string `json:"section_emoji"`
	Description string  `json:"description"`
	Hot         bool    `json:"hot"`
	Source      string  `json:"source"`
	Date        *string `json:"date"`
}

func newSearch(query, since string) (s search, err error) {
	s.terms = strings.FieldsFunc(lookup.Plain(query), func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
	if len(s.terms) == 0 {
		return s, fault.New(fault.BadInput, "query holds no word", `Pass words such as "acquisition, funding"`)
	}
	if strings.TrimSpace(since) != "" {
		s.since, err = firstDay(since)
	}
	return s, err
}

// firstDay reads a day, or a year or a month such as 2025-03.
func firstDay(text string) (time.Time, error) {
	for _, layout := range []string{"2006", "2006-1", "2006/1", "2006.1"} {
		if t, err := time.Parse(layout, strings.TrimSpace(text)); err == nil {
			return t, nil
		}
	}
	return api.ParseDay("since", text)
}

// in returns the signals that match.
func (s search) in(research api.WebFetch) (found []signal) {
	for _, section := range research.Sections() {
		for _, e := range section.Entries {
			text := lookup.Plain(e.Description + " " + e.Source + " " + section.Label)
			if slices.ContainsFunc(s.terms, func(term string) bool { return strings.Contains(text, term) }) && !s.tooOld(e.Date) {
				found = append(found, signal{section.Label, section.Emoji, e.Description, e.Hot, e.Source, api.OrNull(e.Date)})
			}
		}
	}
	return found
}

// tooOld is false for a date that cannot be read.
func (s search) tooOld(date string) bool {
	day, err := firstDay(date)
	return err == nil && day.Before(s.since)
}
