package sandbox

import (
	"slices"
	"strings"
)

// Mapping is the body of a commit.
type Mapping struct {
	Fields        map[string]string `json:"fields"`   // column name to target
	Statuses      map[string]string `json:"statuses"` // cell text to lead status
	DefaultStatus *string           `json:"default_status,omitempty"`
}

const (
	customPrefix = "CUSTOM."
	sampleRows   = 5
)

var (
	leadStatuses    = []string{"DEFAULT", "INBOUND", "UNWANTED", "WANTED", "LOST", "WON"}
	identityTargets = []string{"LEADBAY_ID", "CRM_ID", "SIREN", "LEAD_NAME", "LEAD_WEBSITE"}
	standardTargets = append([]string{
		"EMAIL", "DEAL_CRM_ID", "LEAD_STATUS", "LEAD_STATUS_DATE", "LEAD_SECTOR", "LEAD_SIZE", "LEAD_LOCATION",
		"LEAD_LOCATION_STREET_NUM", "LEAD_LOCATION_STREET", "LEAD_LOCATION_POSTCODE", "LEAD_LOCATION_CITY",
		"OWNER", "SCORE", "CONTACT_FIRST_NAME", "CONTACT_LAST_NAME", "CONTACT_EMAIL", "CONTACT_PHONE_NUMBER",
		"CONTACT_TITLE", "CONTACT_LINKEDIN",
	}, identityTargets...)

	// usualHeaders are the column names, in lower case, that pre-processing recognizes.
	usualHeaders = map[string]string{
		"name": "LEAD_NAME", "company": "LEAD_NAME", "company name": "LEAD_NAME", "firm": "LEAD_NAME", "société": "LEAD_NAME",
		"website": "LEAD_WEBSITE", "site": "LEAD_WEBSITE", "domain": "LEAD_WEBSITE", "url": "LEAD_WEBSITE",
		"status": "LEAD_STATUS", "stage": "LEAD_STATUS", "city": "LEAD_LOCATION_CITY", "sector": "LEAD_SECTOR",
		"first name": "CONTACT_FIRST_NAME", "last name": "CONTACT_LAST_NAME", "email": "CONTACT_EMAIL",
		"phone": "CONTACT_PHONE_NUMBER", "title": "CONTACT_TITLE",
	}
)

// check returns the mapping that takes effect. Like Leadbay, it silently drops columns that the
// file lacks and all but one column for a target.
func (m Mapping) check(o *org, header []string) (Mapping, error) {
	if m.Fields == nil || m.Statuses == nil || (m.DefaultStatus != nil && !slices.Contains(leadStatuses, *m.DefaultStatus)) {
		return m, errDeserialization
	}
	for _, status := range m.Statuses {
		if !slices.Contains(leadStatuses, status) {
			return m, errDeserialization
		}
	}
	for column, target := range m.Fields {
		id, custom := strings.CutPrefix(target, customPrefix)
		switch {
		case !custom && !slices.Contains(standardTargets, target):
			return m, errDeserialization
		case custom && !slices.ContainsFunc(o.customFields, func(f *customField) bool { return f.ID == id }):
			return m, badRequest("unknown custom field %s", id)
		case column == "MCP_ROW_ID":
			return m, badRequest("MCP_ROW_ID cannot be mapped")
		}
	}
	kept, taken := map[string]string{}, map[string]bool{}
	for _, column := range header {
		if target, ok := m.Fields[column]; ok && !taken[target] {
			kept[column], taken[target] = target, true
		}
	}
	if !slices.ContainsFunc(identityTargets, func(target string) bool { return taken[target] }) {
		return m, badRequest("missing LEAD_NAME field")
	}
	m.Fields = kept
	return m, nil
}

type hints struct {
	Fields        map[string]hint   `json:"fields"`
	Statuses      map[string]string `json:"statuses"`
	AvgConfidence int               `json:"avg_fields_ai_confidence"`
}

type hint struct {
	Field      string `json:"field"`
	Confidence int    `json:"ai_confidence"`
}

// guessMapping fills the hints, the samples and the mappings, which thus prove no commit.
func (imp *fileImport) guessMapping(o *org) {
	pre := &imp.state.PreProcessing
	pre.Hints = &hints{Fields: map[string]hint{}, Statuses: map[string]string{}}
	imp.state.Mappings = &Mapping{Fields: map[string]string{}, Statuses: map[string]string{}}
	total := 0
	for _, column := range imp.Header {
		h := guessTarget(o, column)
		if h.Field == "" {
			continue
		}
		pre.Hints.Fields[column], imp.state.Mappings.Fields[column] = h, h.Field
		total += h.Confidence
		if h.Field == "LEAD_STATUS" {
			pre.StatusSamples = slices.Compact(slices.Sorted(slices.Values(imp.Column(column))))
		}
	}
	pre.Hints.AvgConfidence = total / max(1, len(pre.Hints.Fields))
	for _, row := range imp.Rows[:min(sampleRows, len(imp.Rows))] {
		sample := map[string]string{}
		for i, column := range imp.Header {
			sample[column] = row[i]
		}
		pre.Samples = append(pre.Samples, sample)
	}
}

func guessTarget(o *org, column string) hint {
	if slices.Contains(standardTargets, column) {
		return hint{column, 100}
	}
	for _, f := range o.customFields {
		if strings.EqualFold(f.Name, column) {
			return hint{customPrefix + f.ID, 70}
		}
	}
	return hint{usualHeaders[strings.ReplaceAll(strings.ToLower(column), "_", " ")], 90}
}
