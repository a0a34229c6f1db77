package chef

import (
	"context"
	"fmt"
)

func (r *run) audit(_ context.Context, in AuditInput) (AuditOutput, error) {
	if r.record.Warned {
		return AuditOutput{}, nil
	}
	volatile := ""
	for i, m := range in.Payload.data().encoded.Messages {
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
