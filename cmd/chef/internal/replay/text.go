package replay

import (
	"fmt"
	"strings"

	"github.com/contextchef/contextchef/cmd/chef/internal/show"
)

// String returns the report's totals as a table.
func (r Report) String() string {
	var b strings.Builder
	row := func(name, format string, args ...any) {
		fmt.Fprintf(&b, "%-16s%s\n", name, fmt.Sprintf(format, args...))
	}
	n := show.Number
	row("target", "%s, %s", r.Format, show.Line(r.Model))
	if r.Window > 0 {
		row("window", "%s tokens, compacting above %s", n(r.Window), n(r.Trigger))
	}
	row("requests", "%s (%s over the window, %s invalid)", n(r.Requests), n(r.OverWindow), n(r.Invalid))
	row("size", "largest %s tokens, mean %s, %s in all", n(r.Largest), n(r.Mean), n(r.Sent))
	row("compactions", "%s (%s)", n(r.Compactions), show.Count(r.Breaks, "prefix break"))
	row("summariser", "%s on %s tokens; the conversation holds %s", show.Count(r.SummarizerCalls, "call"), n(r.SummarizerInput), n(r.Conversation))
	row("repeated", "%s of sent tokens repeat the previous request's prefix", show.Percent(r.RepeatedShare))
	row("cached", "%s of sent tokens are cache reads (modelled)", show.Percent(r.CachedShare))
	row("cost", "%s of the same requests with no caching, %s of the uncompiled conversation", show.Percent(r.RelativeCost), show.Percent(r.CostOfUncompiled()))
	return b.String()
}

// CostOfUncompiled returns Cost as a share of UncompiledCost.
func (r Report) CostOfUncompiled() float64 { return r.Cost / max(1, r.UncompiledCost) }
