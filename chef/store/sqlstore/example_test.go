package sqlstore_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"

	"github.com/contextchef/contextchef/chef/store"
	"github.com/contextchef/contextchef/chef/store/sqlstore"
)

func ExampleNew() {
	// The program also imports a driver, here github.com/jackc/pgx/v5/stdlib.
	db, err := sql.Open("pgx", os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	ctx := context.Background()
	st, err := sqlstore.New(ctx, db, sqlstore.Options{})
	if err != nil {
		log.Fatal(err)
	}
	infos, err := st.List(ctx, store.URI{Namespace: store.NamespaceMemory})
	fmt.Println(len(infos), err)
}
