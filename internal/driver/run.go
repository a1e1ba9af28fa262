package driver

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"accord/internal/driver/flags"
)

// runProgram is `accord run`. It leaves nothing behind, and ends with the program's exit status.
func runProgram(ctx context.Context, args []string) error {
	var programArgs []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, programArgs = args[:i], args[i+1:]
	}
	o, err := parse(append([]string{"-acc"}, args...))
	switch {
	case err != nil:
		return err
	case o.Query != "":
		return answer(ctx, o)
	case o.Stage != flags.Link || o.Shared:
		return errorf("accord run needs a whole program: leave out -c, -S, -E and -shared")
	}
	b, err := newBuild(o)
	if err != nil {
		return err
	}
	defer b.close()
	if b.ModuleDir == "" {
		b.ModuleDir = b.temp
		b.Includes = slices.Insert(b.Includes, 0, b.temp) // before any older module of the same name
	}
	if b.Output == "" {
		b.Output = filepath.Join(b.temp, "a.out")
	}
	if err := b.run(ctx); err != nil {
		return err
	}
	path, err := filepath.Abs(b.Output)
	if err != nil {
		return err
	}
	program := exec.CommandContext(ctx, path, programArgs...)
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	program.Cancel = func() error { return program.Process.Signal(syscall.SIGTERM) }
	program.WaitDelay = 2 * time.Second
	err = program.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && ctx.Err() == nil {
		if status := exit.Sys().(syscall.WaitStatus); status.Signaled() {
			printError(errorf("the program was ended by a signal: %v", status.Signal()))
			return exitStatus(128 + status.Signal())
		}
		return exitStatus(exit.ExitCode())
	}
	return err
}
