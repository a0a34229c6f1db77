package chef

import (
	"context"
	"fmt"

	"github.com/contextchef/contextchef/chef/internal/steps"
)

func (r *run) audit(_ context.Context, in AuditInput) (AuditOutput, error) {
	if r.record.Warned {
		return AuditOutput{}, nil
	}
	msgs, volatile, from := in.Payload.data().encoded.Messages, "", 0
	if in.Payload.data().draft.sent.Changers == "" { // no handler has moved a block out of the tail
		from = tailStart(msgs[:steps.BeforePrefill(msgs)])
	}
	for i := from; i < len(msgs); i++ {
		m := msgs[i]
		for j := range m.Len() {
			part := m.Part(j)
			if volatile == "" && part.Label().Volatile {
				volatile = part.Label().Section
			}
			if volatile != "" && part.CacheMarker().Enabled {
				return AuditOutput{Warnings: []string{fmt.Sprintf(
					"the cache marker on messages[%d].parts[%d] is behind the %s block, which the next request does not repeat, "+
						"so what it caches is never read; move it ahead, or set Config.AppendOnly", i, j, volatile)}}, nil
			}
		}
	}
	return AuditOutput{}, nil
}
