package conformance_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"testing"

	"golang.org/x/tools/go/packages"
)

const program = `package p

import (
	"context"

	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/message"
)

func _(ctx context.Context, c *chef.Chef, m message.Message, h chef.Handle) { %s }
`

type importer map[string]*types.Package

func (i importer) Import(path string) (*types.Package, error) { return i[path], nil }

// Each wrong program stands beside a right one, so that it fails for the one reason.
func TestWrongProgramsDoNotTypeCheck(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, "context", "../chef", "../chef/message")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("cannot load the packages:", err)
	}
	imports := importer{}
	for _, p := range loaded {
		imports[p.PkgPath] = p.Types
	}
	check := func(body string) error {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "p.go", fmt.Sprintf(program, body), 0)
		if err == nil {
			_, err = (&types.Config{Importer: imports}).Check("p", fset, []*ast.File{file}, nil)
		}
		return err
	}
	const observer = `(func(context.Context, chef.BeforeAdapt) error { return nil })`
	const done = `(func(context.Context, chef.CompileDone) error { return nil })`
	for _, tt := range []struct{ name, right, wrong, reason string }{
		{"a handler of another slot", `c.UseBeforeAdapt` + observer, `c.UseAfterAdapt` + observer, `cannot use .* as chef.AfterAdaptHandler`},
		{"a misspelt event", `c.OnCompileDone` + done, `c.OnCompileDon` + done, `no field or method OnCompileDon`},
		{"a slot's handle given to Off", `c.Unuse(h)`, `c.Off(h)`, `cannot use h .* as chef.Subscription`},
		{"a handle converted for Off", `c.Unuse(chef.Handle(h))`, `c.Off(chef.Subscription(h))`, `cannot convert h`},
		{"a subscription given to Unuse", `c.Off(c.OnCompileDone` + done + `)`, `c.Unuse(c.OnCompileDone` + done + `)`, `as chef.Handle`},
		{
			"an observer that returns messages", `c.UseBeforeAdapt` + observer,
			`c.UseBeforeAdapt(func(_ context.Context, b chef.BeforeAdapt) ([]message.Message, error) { return b.Messages, nil })`,
			`cannot use .* as chef.BeforeAdaptHandler`,
		},
		{"a write to a message", `m = m.WithText("x")`, `m.Text = "x"`, `cannot assign to m.Text`},
		{"a write to a message's insides", `_ = m.Role()`, `m.d = nil`, `unexported field d`},
		{
			"middleware of another phase", `c.WrapTail(func(next chef.TailHandler) chef.TailHandler { return next })`,
			`c.WrapAdapt(func(next chef.TailHandler) chef.TailHandler { return next })`, `as chef.AdaptMiddleware`,
		},
		{"skipping a required phase", `chef.TailInput{}.Skip()`, `chef.AdaptInput{}.Skip()`, `no field or method Skip`},
		{"injecting from another slot", `chef.BeforeAssemble{}.Inject("x")`, `chef.BeforeAdapt{}.Inject("x")`, `no field or method Inject`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if err := check(tt.right); err != nil {
				t.Errorf("the right program is refused: %v", err)
			}
			if err := check(tt.wrong); err == nil || !regexp.MustCompile(tt.reason).MatchString(err.Error()) {
				t.Errorf("the wrong program gives %v; want %s", err, tt.reason)
			}
		})
	}
}
