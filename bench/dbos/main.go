// Command dbos is the peer of a flow: `dbos N` runs a DBOS workflow of N steps, each of which appends a line to
// out.txt. It keeps its SQLite database in the current folder.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"strconv"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	_ "github.com/dbos-inc/dbos-transact-golang/dbos/driver/sqlite"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: dbos STEPS")
	}
	steps, err := strconv.Atoi(os.Args[1])
	if err == nil {
		err = run(steps)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(steps int) error {
	ctx, err := dbos.NewContext(context.Background(), dbos.Config{
		AppName:            "bench",
		DatabaseURL:        "sqlite:dbos.db",
		Logger:             slog.New(slog.DiscardHandler),
		ApplicationVersion: "1", // without one, DBOS spends part of every start hashing its own binary
	})
	if err != nil {
		return err
	}
	dbos.RegisterWorkflow(ctx, appendLines)
	if err := dbos.Launch(ctx); err != nil {
		return err
	}
	handle, err := dbos.RunWorkflow(ctx, appendLines, steps)
	if err == nil {
		_, err = handle.GetResult()
	}
	return errors.Join(err, dbos.Shutdown(ctx, 5*time.Second))
}

func appendLines(ctx dbos.Context, steps int) (int, error) {
	out, err := os.OpenFile("out.txt", os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return 0, err
	}
	for i := 1; i <= steps && err == nil; i++ {
		_, err = dbos.RunAsStep(ctx, func(context.Context) (int, error) { return fmt.Fprintf(out, "line %d\n", i) })
	}
	return steps, errors.Join(err, out.Close())
}
