package pruner_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/contextchef/contextchef/chef/pruner"
	"github.com/contextchef/contextchef/chef/target"
)

func TestToolFor(t *testing.T) {
	type page struct {
		Cursor string `json:"cursor,omitempty"`
	}
	type args struct {
		When time.Time `json:"when"`
		page
		Data   []byte          `json:"data"`
		Amount json.Number     `json:"amount"`
		Raw    json.RawMessage `json:"raw" jsonschema:"Anything"`
		Hidden int             `json:"-"`
	}
	type tree struct{ Children []tree }
	for want, derive := range map[string]func(string, string) (target.Tool, error){
		`"properties":{"when":{"type":"string"},"cursor":{"type":"string"},"data":{"type":"string","contentEncoding":"base64"},` +
			`"amount":{"type":"number"},"raw":{"description":"Anything"}},"required":["when","data","amount","raw"]`: pruner.ToolFor[*args],
		`{"type":"object","properties":{}`: pruner.ToolFor[struct{}],
		"a struct or a map, not []string":  pruner.ToolFor[[]string],
		"cycle":                            pruner.ToolFor[tree],
		"unsupported":                      pruner.ToolFor[struct{ C chan int }],
	} {
		tool, err := derive("t", "d")
		got := string(tool.Schema)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
