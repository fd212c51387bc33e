package app

import (
	"context"
	"slices"
	"strings"

	"handoff/shared/backend"
	"handoff/shared/endpoint"
	"handoff/shared/leadbay/account"
	"handoff/shared/leadbay/api"
	"handoff/shared/leadbay/billing"
	"handoff/shared/leadbay/campaigns"
	"handoff/shared/leadbay/contacts"
	"handoff/shared/leadbay/discover"
	"handoff/shared/leadbay/enrich"
	"handoff/shared/leadbay/export"
	"handoff/shared/leadbay/fields"
	"handoff/shared/leadbay/imports"
	"handoff/shared/leadbay/joblist"
	"handoff/shared/leadbay/leadjobs"
	"handoff/shared/leadbay/lenses"
	"handoff/shared/leadbay/mapping"
	"handoff/shared/leadbay/outreach"
	"handoff/shared/leadbay/prompts"
	"handoff/shared/leadbay/qualify"
	"handoff/shared/leadbay/research"
	"handoff/shared/leadbay/resolve"
	"handoff/shared/leadbay/resources"
	"handoff/shared/leadbay/selection"
	"handoff/shared/leadbay/targeting"
	"handoff/shared/leadbay/team"
	"handoff/shared/queue"
)

// leadbayAuthServer is empty for any backend but Leadbay's own. A user who signed in
// there would hand a real token to one that does not know it, such as the sandbox.
func leadbayAuthServer(backendURL string) string {
	if strings.HasSuffix(backendURL, ".leadbay.app") {
		return "https://stargate.leadbay.app"
	}
	return ""
}

// leadbayEdition is the built-in catalog.
func leadbayEdition(base backend.Client, sender queue.Sender) *endpoint.Edition {
	client, selector := api.Backend(base), selection.New()
	return &endpoint.Edition{
		Epoch:      "builtin",
		Backend:    client,
		AuthServer: leadbayAuthServer(base.URL),
		Aliases: []endpoint.Alias{
			{Path: "/fr/mcp", Region: "fr"},
			{Path: "/chatgpt/mcp", Without: []string{"leadbay_create_topup_link", "leadbay_open_billing_portal"}},
		},
		SignIn: func(ctx context.Context, token, region string) (backend.Identity, error) {
			return api.SignIn(ctx, client, token, region)
		},
		Instructions: "Tools for Leadbay, a B2B lead database.\n" + commonInstructions,
		Profiles:     leadbayProfiles(),
		Prompts:      prompts.All(),
		Resources:    resources.All(),
		Absent: map[string]string{
			"leadbay_report_friction":       "Tell Leadbay's support instead",
			"leadbay_send_feedback":         "Tell Leadbay's support instead",
			"leadbay_report_artifact_error": "Nothing needs reporting here",
			"leadbay_get_artifact_runtime":  "Present the results with your host's own means",
			"leadbay_set_telemetry":         "This endpoint sends no telemetry",
			"leadbay_getting_started":       "Use the prompt of the same name",
		},
		Tools: slices.Concat(
			imports.Tools(sender),
			mapping.Tools(),
			resolve.Tools(),
			qualify.Tools(selector),
			enrich.Tools(selector),
			export.Tools(),
			leadjobs.Tools(),
			joblist.Tools(),
			account.Tools(Version),
			discover.Tools(),
			research.Tools(),
			outreach.Tools(),
			contacts.Tools(selector),
			lenses.Tools(),
			targeting.Tools(),
			fields.Tools(),
			campaigns.Tools(),
			team.Tools(),
			billing.Tools(),
		),
	}
}
