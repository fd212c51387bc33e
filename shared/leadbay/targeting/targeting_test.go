package targeting_test

import (
	"strings"
	"testing"
	"time"

	"handoff/shared/apptest"
	"handoff/shared/fault"
	"handoff/shared/leadbay/sandbox"
)

const set = "leadbay_set_qualification_questions"

func TestQuestionsAreCheckedBeforeAnyWrite(t *testing.T) {
	apptest.Run(t, func(t *testing.T, w *apptest.World) {
		s := w.Connect(sandbox.TokenUS)
		s.Call(set, nil).Want("QUALIFICATION_QUESTIONS_NO_CHANGE")
		s.Call(set, apptest.Args{"questions": "a", "add": "b"}).Want("QUALIFICATION_QUESTIONS_BAD_ARGS")
		s.Call(set, apptest.Args{"add": strings.Repeat("é", 256)}).Want("QUALIFICATION_QUESTIONS_BAD_ARGS")
		s.Call(set, apptest.Args{"add": []string{"a", "b", "c"}}).Want("QUALIFICATION_QUESTIONS_LIMIT")
		s.Call(set, apptest.Args{"questions": []string{}, "confirm": "false"}).Want("", `"changed":false`)
		s.Call(set, apptest.Args{"remove": "Is it blue?", "confirm": true}).Want("", `"changed":false`, "no present question")
		s.Call("leadbay_refine_lead_targeting", apptest.Args{"prompt": " "}).Want(fault.BadInput)
		w.Connect(sandbox.TokenMember).Call(set, apptest.Args{"add_anti_patterns": "Agencies"}).Want(fault.Forbidden)
		if writes := w.Box.Writes(); len(writes) > 0 {
			t.Fatalf("the backend received %v", writes)
		}
		s.Call(set, apptest.Args{"questions": []string{}, "confirm": true}).Want("", `"changed":true`)
		if body := w.Box.Writes()[0].Body; body != `{"ai_agent_lead_questions":[]}` {
			t.Errorf("the backend received %s", body)
		}
	})
}

func TestAClarificationComesBackAsAResult(t *testing.T) {
	apptest.Run(t, func(_ *testing.T, w *apptest.World) {
		s := w.Connect(sandbox.TokenUS)
		s.Call("leadbay_refine_lead_targeting", apptest.Args{"prompt": sandbox.VaguePrompt}).Want("", "clarification_pending", `"id":"sites"`)
		time.Sleep(time.Minute)
		// The old question is not this prompt's, and Call fails any answer past the budget.
		s.Call("leadbay_refine_lead_targeting", apptest.Args{"prompt": "Exporters.", "clarification_poll_attempts": 1e6}).Want("", `"status":"applied"`)
		s.Call("leadbay_answer_clarification", apptest.Args{"option_id": "sites"}).Want("", "answered")
		s.Call("leadbay_get_qualification_questions", nil).Want("", `"targeting_prompt":"Prefer companies with several sites."`)
	})
}

func TestAFailedPartIsNamed(t *testing.T) {
	apptest.Run(t, func(_ *testing.T, w *apptest.World) {
		w.Box.Inject(sandbox.Fault{Route: "/organizations/{orgId}/user_prompt", Status: 500})
		w.Connect(sandbox.TokenUS).Call("leadbay_get_qualification_questions", nil).Want("", `"count":3`, `"read_errors":{"targeting_prompt":{"code":"API_ERROR"`)
	})
}

func TestLetterCaseMakesNoOtherQuestion(t *testing.T) {
	apptest.Run(t, func(t *testing.T, w *apptest.World) {
		s := w.Connect(sandbox.TokenUS)
		s.Call(set, apptest.Args{"add": "is the company GROWING?"}).Want("", `"changed":false`)
		s.Call(set, apptest.Args{"add_anti_patterns": "resellers"}).Want("", `"changed":false`)
		if writes := w.Box.Writes(); len(writes) > 0 {
			t.Fatalf("the backend received %v", writes)
		}
		s.Call(set, apptest.Args{"remove": "is the company growing?", "confirm": true}).Want("", `"count":2`, `"changed":true`)
	})
}

func TestASwapThatRemovesNothingSaysSo(t *testing.T) {
	apptest.Run(t, func(_ *testing.T, w *apptest.World) {
		w.Connect(sandbox.TokenUS).Call(set, apptest.Args{"remove": "Is it growing?", "add": "Does it export?", "confirm": true}).
			Want("", `"count":4`, `Is it growing?`, "no present question")
	})
}
