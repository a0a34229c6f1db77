package store_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/contextchef/contextchef/chef/store"
)

func Example() {
	ctx, st := context.Background(), store.NewMemory()
	plan := store.URI{Namespace: store.NamespaceNotes, Path: "plan"}

	first, _ := st.Put(ctx, plan, []byte("draft"), store.Absent)
	_, err := st.Put(ctx, plan, []byte("final"), first)
	fmt.Println(err)
	_, err = st.Put(ctx, plan, []byte("late"), first)
	fmt.Println(errors.Is(err, store.ErrConflict))
	// Output:
	// <nil>
	// true
}

func ExampleScope() {
	ctx, st := context.Background(), store.NewMemory()
	plan := store.URI{Namespace: store.NamespaceNotes, Path: "plan"}
	if err := store.Append(ctx, store.Scope(st, "conv-1"), plan, []byte("Fix the login bug.")); err != nil {
		log.Fatal(err)
	}
	_, err := store.Scope(st, "conv-2").Get(ctx, plan)
	fmt.Println(err)
	// Output: store: not found: context://notes/plan
}

func ExampleCleanup() {
	ctx, st := context.Background(), store.NewMemory()
	for _, name := range []string{"a", "b", "c"} {
		if err := store.Append(ctx, st, store.URI{Namespace: store.NamespaceOffload, Path: name}, make([]byte, 400)); err != nil {
			log.Fatal(err)
		}
	}
	cleaned, err := store.Cleanup(ctx, st, store.Limits{MaxBytes: 1000})
	fmt.Println(cleaned.Entries, cleaned.Bytes, err)
	// Output: 1 400 <nil>
}
