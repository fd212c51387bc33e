package api

import (
	"cmp"
	"slices"
	"strings"
)

// Location is where a company is.
type Location struct {
	Full    string    `json:"full,omitempty"`
	City    string    `json:"city,omitempty"`
	State   string    `json:"state,omitempty"`
	Country string    `json:"country,omitempty"`
	Pos     []float64 `json:"pos,omitempty"` // latitude, longitude
}

// Located reports whether the position is known.
func (l Location) Located() bool { return len(l.Pos) == 2 }

// Address returns the place as one line.
func (l Location) Address() string { return cmp.Or(l.Full, Join(", ", l.City, l.State, l.Country)) }

// Pin is a lead on a map.
type Pin struct {
	Name      string  `json:"name"`
	Address   string  `json:"address"`
	Latitude  float64 `json:"latitude"`
	Longitude float64 `json:"longitude"`
	Notes     string  `json:"notes"`
}

// Pin returns the lead's pin, or nil if it has no position.
func (l Lead) Pin(notes string) *Pin {
	if !l.Location.Located() {
		return nil
	}
	return &Pin{l.Name, l.Location.Address(), l.Location.Pos[0], l.Location.Pos[1], notes}
}

// Join leaves out the parts that are empty, or Leadbay's word for an unknown place.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == "N/A" }), separator)
}
