package mapping

import (
	"handoff/shared/leadbay/api"
	"handoff/shared/leadbay/sheet"
)

// CleanWebsites changes t and m so that Leadbay matches on normalized websites
// only. It returns the numbers of the rows whose website is none.
func CleanWebsites(t *sheet.Table, m api.Mapping) (bad []int) {
	column := websiteColumn(m)
	if column == "" {
		return nil
	}
	added, bad := t.AddCleanWebsites(column)
	if added {
		useCleanWebsite(m)
	}
	return bad
}

func useCleanWebsite(m api.Mapping) {
	if column := websiteColumn(m); column != "" {
		delete(m.Fields, column)
		m.Fields[sheet.CleanWebsiteColumn] = sheet.WebsiteColumn
	}
}

func websiteColumn(m api.Mapping) string {
	for column, target := range m.Fields {
		if target == sheet.WebsiteColumn {
			return column
		}
	}
	return ""
}
