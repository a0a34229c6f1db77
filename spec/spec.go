// Package spec holds pipeline.yaml, the one declaration of the pipeline's
// phases, slots, events and aliases, for tools that are driven by it.
package spec

import _ "embed" // for go:embed

// Pipeline is the text of pipeline.yaml.
//
//go:embed pipeline.yaml
var Pipeline string
