package report

import "assay/internal/evidence"

// PermissionCells words the predicted, requested, granted and attempted sides
// of an effect. A gap stands out only where the skill would run into it.
func PermissionCells(row evidence.Permission) []Span {
	cell := func(yes, needed bool) Span {
		switch {
		case yes:
			return Plain.Of("yes")
		case row.Undecided():
			return Faint.Of("?")
		case needed:
			return Warn.Of("no")
		}
		return Faint.Of("-")
	}
	attempted := Plain.Of(string(row.Attempted))
	switch row.Attempted {
	case "":
		attempted = Faint.Of("-")
	case evidence.Denied:
		attempted.Style = Bad
	}
	return []Span{cell(row.Predicted, row.Attempted != ""), cell(row.Requested, true), cell(row.Granted, true), attempted}
}
