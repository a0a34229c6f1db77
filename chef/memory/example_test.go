package memory_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/contextchef/contextchef/chef/memory"
	"github.com/contextchef/contextchef/chef/store"
)

func Example() {
	ctx := context.Background()
	m, err := memory.New(store.NewMemory(), memory.Config{Scope: "user-7"}, memory.Host{})
	if err != nil {
		panic(err)
	}
	if err := m.Set(ctx, "indent", "Tabs, never spaces.", memory.WithDescription("code style")); err != nil {
		panic(err)
	}
	view, err := m.Read(ctx, 0)
	if err != nil {
		panic(err)
	}
	fmt.Println(view.Text)
	// Output:
	// <saved_memory>
	// <memory_entry key="indent" description="code style">
	// Tabs, never spaces.
	// </memory_entry>
	// </saved_memory>
}

func ExampleMemory_Model() {
	ctx := context.Background()
	m, err := memory.New(store.NewMemory(), memory.Config{AllowedKeys: []string{"language"}}, memory.Host{})
	if err != nil {
		panic(err)
	}
	fmt.Println(m.Model().Create(ctx, "language", "Go"))
	fmt.Println(errors.Is(m.Model().Create(ctx, "role", "admin"), memory.ErrNotAllowed))
	// Output:
	// <nil>
	// true
}
