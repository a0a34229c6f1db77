package pruner

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
)

// ToolFor returns the definition of a tool whose arguments decode into T, a
// struct or a map. Properties have the order and JSON names of the fields. A
// field is required unless it is omitempty or omitzero, and its "jsonschema" tag
// is its description. A type that contains itself is refused.
func ToolFor[T any](name, description string) (target.Tool, error) {
	schema, err := schemaFor(reflect.TypeFor[T]())
	if err != nil {
		return target.Tool{}, fmt.Errorf("pruner: tool %q: %w", name, err)
	}
	return target.Tool{Name: name, Description: description, Schema: message.JSON(schema)}, nil
}

func schemaFor(t reflect.Type) ([]byte, error) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	// These types are not written in JSON as their Go kind suggests.
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[[]byte]():          {Type: "string", ContentEncoding: "base64"},
		reflect.TypeFor[json.Number]():     {Type: "number"},
		reflect.TypeFor[json.RawMessage](): {},
		reflect.TypeFor[message.JSON]():    {},
	}})
	if err != nil {
		return nil, err
	}
	if s.Type != "object" {
		return nil, fmt.Errorf("arguments must be a struct or a map, not %s", t)
	}
	// OpenAI refuses an object schema that has no "properties".
	if s.Properties == nil {
		s.Properties = map[string]*jsonschema.Schema{}
	}
	return json.Marshal(s)
}
