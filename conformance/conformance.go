package conformance

import (
	"testing"

	"github.com/contextchef/contextchef/chef/target"
)

// Run checks the adapter itself, then that each deprecated hook and its slot give
// the same bytes through it, and then each row of the contract. The subtests are
// named after what they check, such as "contract/veto".
//
// The adapter's body must hold plain ASCII text as it is given, and its output
// limit must be under 100,000 tokens. Nothing is sent anywhere.
func Run(t *testing.T, adapter target.Adapter) {
	t.Helper()
	group := func(name string, checks []check) {
		t.Run(name, func(t *testing.T) {
			for _, c := range checks {
				t.Run(c.name, func(t *testing.T) { c.run(suite{t, adapter}) })
			}
		})
	}
	group("adapter", []check{
		{"same-request-same-bytes", suite.deterministic},
		{"carries-the-conversation", suite.carries},
		{"leaves-the-request-alone", suite.leavesAlone},
		{"output-limit", suite.outputLimit},
	})
	group("alias", aliasChecks())
	group("contract", []check{
		{"order", suite.order},
		{"snapshot", suite.snapshot},
		{"veto", suite.veto},
		{"inject", suite.inject},
		{"chain", suite.chain},
		{"observe", suite.observe},
		{"slot-error", suite.slotError},
		{"event-error", suite.eventError},
		{"alias", suite.alias},
		{"not-alias", suite.notAlias},
		{"checks", suite.checks},
		{"cancel", suite.cancel},
		{"queue", suite.queue},
		{"atomic", suite.atomic},
		{"wrap", suite.wrap},
		{"memory-hooks", suite.memoryHooks},
	})
}

type check struct {
	name string
	run  func(suite)
}
