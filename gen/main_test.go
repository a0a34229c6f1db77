package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/contextchef/contextchef/internal/pipeline"
	"github.com/contextchef/contextchef/spec"
)

// checkout is only ever read.
const checkout = ".."

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, elem ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elem...))
	check(t, err)
	return string(data)
}

func write(t *testing.T, root, name, text string) {
	t.Helper()
	file := filepath.Join(root, name)
	check(t, errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)))
}

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(out)
}

var checkoutPackages = sync.OnceValues(func() (loaded, error) {
	s, err := pipeline.Parse([]byte(spec.Pipeline))
	if err != nil {
		return nil, err
	}
	return load(checkout, s)
})

// rendered returns the files for a spec, with the checkout's types.
func rendered(t *testing.T, text string) (map[string][]byte, error) {
	t.Helper()
	if testing.Short() {
		t.Skip("it compiles package chef")
	}
	pkgs, err := checkoutPackages()
	check(t, err)
	s, err := pipeline.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	return render(s, pkgs)
}

func TestGeneratedFilesAreCurrent(t *testing.T) {
	for _, text := range []string{spec.Pipeline, "\uFEFF" + strings.ReplaceAll(spec.Pipeline, "\n", "\r\n")} {
		files, err := rendered(t, text)
		check(t, err)
		for name, want := range files {
			if diff := cmp.Diff(read(t, checkout, name), string(want)); diff != "" {
				t.Fatalf("%s is stale; run go generate ./... (-file +generated):\n%s", name, diff)
			}
		}
	}
}

func TestASpecThatTheCodeContradictsIsRefusedWithItsLine(t *testing.T) {
	const field = "{name: URI, type: string"
	for _, c := range []struct{ old, new, want string }{
		{field, "{name: URI, type: Strnig", `unknown type "Strnig": package ` + chefPath + " has no type Strnig"},
		{field, "{name: URI, type: message.Letter", "has no type Letter"},
		{field, "{name: URI, type: message.User", "has no type User"},
		{field, "{name: URI, type: time.Time", "time is not under imports"},
		{field, "{name: URI, type: CompileDone", "has no type CompileDone"},
		{field, "{name: URI, type: chan int", "use a named type"},
		{field, `{name: URI, type: "[]"`, `unknown type "[]"`},
		{field, `{name: URI, type: "map[Key][]Value"`, "has no type Key"},
		{field, `{name: URI, type: "*int"`, "needs a Clone method"},
		{field, `{name: URI, type: "[][]int"`, "needs a Clone method"},
		{`value: "[]message.Message"`, "value: Messages", `unknown type "Messages"`},
		{"name: compress:end", "name: payload", "duplicate name: package chef already declares Payload"},
		{"name: TransformContext", "name: TransformContent", "chef.Config has no such field"},
		{"result: Inject", "result: Insert", "chef.BeforeAssemble has no method Insert"},
		{"  json: ", "  time: time\n  json: ", "the import time is not used"},
	} {
		before, after, _ := strings.Cut(spec.Pipeline, c.old)
		line := fmt.Sprintf("line %d: ", 1+strings.Count(before, "\n"))
		_, err := rendered(t, before+c.new+after)
		if err == nil || !strings.HasPrefix(err.Error(), line) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s…%s", c.new, err, line, c.want)
		}
	}
}

func TestAWrongSpecWritesNothing(t *testing.T) {
	root := t.TempDir()
	write(t, root, specPath, "phases:\n  - nmae: start\n")
	if err := generate(root); err == nil || !strings.HasPrefix(err.Error(), specPath+`: line 2: unknown key "nmae"`) {
		t.Errorf("got %v", err)
	}
	if entries, err := os.ReadDir(root); err != nil || len(entries) != 1 {
		t.Errorf("the folder holds %v, %v", entries, err)
	}
}

func TestDocumentationStaysText(t *testing.T) {
	files, err := rendered(t, strings.NewReplacer(
		"doc: The tool's name.", `doc: "/* a | b\n100%d"`,
		"doc: Fires at the end of every overflow phase.", "doc: Émet.",
	).Replace(spec.Pipeline))
	check(t, err)
	for want, name := range map[string]string{
		"\t// /* a | b 100%d\n": "chef/events_gen.go",
		"It émet.":              "chef/events_gen.go",
		`| /* a \| b 100%d |`:   "docs/pipeline.md",
	} {
		if !strings.Contains(string(files[name]), want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}
}

// bareCopy copies the source that the generator needs, without the generated files.
func bareCopy(t *testing.T, generated map[string][]byte) string {
	root := t.TempDir()
	check(t, fs.WalkDir(os.DirFS(checkout), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if d.IsDir() && (d.Name() == ".git" || d.Name() == "testdata") {
			return fs.SkipDir
		}
		source := strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
		if generated[name] == nil && (source || name == "go.mod" || name == "go.sum" || name == specPath) {
			write(t, root, name, read(t, checkout, name))
		}
		return nil
	}))
	return root
}

// TestInACopy shares one copy between its steps, since the build cache knows a
// package by its folder. Only the last step writes, so that chef is compiled once.
func TestInACopy(t *testing.T) {
	want, err := rendered(t, spec.Pipeline)
	check(t, err)
	root := bareCopy(t, want)
	// The copy's packages need no optimising; all others stay as they are cached.
	t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" '-gcflags="+path.Dir(chefPath)+"/...=-N -l -dwarf=false' -ldflags=-s")

	t.Run("every generated file deleted", func(t *testing.T) {
		if deps := goCommand(t, root, "list", "-deps", "./gen"); strings.Contains(deps, chefPath) {
			t.Fatalf("the generator needs what it generates:\n%s", deps)
		}
		s, err := pipeline.Parse([]byte(spec.Pipeline))
		check(t, err)
		pkgs, err := load(root, s)
		check(t, err)
		got, err := render(s, pkgs)
		check(t, err)
		for name, text := range want {
			if diff := cmp.Diff(string(text), string(got[name])); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
		}
	})

	t.Run("a new slot and event", func(t *testing.T) {
		write(t, root, specPath, strings.NewReplacer(
			"\nslots:\n", "\nslots:\n  - {name: before-serve, phase: done, kind: veto, doc: Tastes., fields: [*messages]}\n",
			"\nevents:\n", "\nevents:\n  - {name: dish:served, doc: Fires at table., fields: [{name: Guests, type: \"[]string\", doc: Who eats.}]}\n",
		).Replace(spec.Pipeline))
		write(t, root, "chef/serve.go", read(t, "testdata/serve.go.txt"))
		check(t, generate(root))
		write(t, root, "user/main.go", read(t, "testdata/user.go.txt"))
		const want = "tasted soup\nserved [Ada]\nserved [Ada]\ntrue <nil>\ntrue true\nserved [Ada]\nfalse <nil>\n"
		if got := goCommand(t, root, "run", "./user"); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
		page := read(t, root, "docs/pipeline.md")
		if !strings.Contains(page, "### before-serve") || !strings.Contains(page, "| `Guests` | `[]string` | Who eats. |") {
			t.Errorf("the reference lacks them:\n%s", page)
		}
	})
}
