package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	actionlintVersion = "1.7.12"
	backlogVersion    = "1.52.0"
)

// tools gives the programs to run, as absolute paths. A peer is built or installed when a job asks for it, and is
// kept in the user's cache folder.
type tools struct{ layers, stopwatch, cache string }

func newTools(layers string) (*tools, error) {
	layers, err := filepath.Abs(layers)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(layers); err != nil {
		return nil, fmt.Errorf("%w; build layers with `make build`, or name it with -layers", err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	t := &tools{layers: layers, cache: filepath.Join(cache, "layers-bench")}
	t.stopwatch, err = t.own("stopwatch")
	return t, err
}

// own builds a program of this module.
func (t *tools) own(name string) (string, error) {
	return filepath.Join(t.cache, name), goInstall(t.cache, "layers/bench/"+name)
}

// actionlint is built outside this module, since it needs an older YAML library than layers does.
func (t *tools) actionlint() (string, error) {
	program := filepath.Join(t.cache, "actionlint-"+actionlintVersion, "actionlint")
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	return program, goInstall(filepath.Dir(program), "github.com/rhysd/actionlint/cmd/actionlint@v"+actionlintVersion)
}

// backlog gives the native binary, without the Node.js script that starts it. If that has yet to be installed and
// there is no npm, the error is exec.ErrNotFound.
func (t *tools) backlog() (string, error) {
	dir := filepath.Join(t.cache, "backlog-"+backlogVersion)
	find := func() []string {
		found, _ := filepath.Glob(filepath.Join(dir, "node_modules", "backlog.md-*", "backlog")) // a bad pattern finds nothing
		return found
	}
	if len(find()) == 0 {
		err := setUp(exec.Command("npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", "backlog.md@"+backlogVersion))
		if err != nil {
			return "", err
		}
	}
	if found := find(); len(found) > 0 {
		return found[0], nil
	}
	return "", fmt.Errorf("npm put no Backlog.md binary for this system in %s", dir)
}

// goInstall builds a package as `make build` builds layers.
func goInstall(dir, pkg string) error {
	install := exec.Command("go", "install", "-trimpath", pkg)
	install.Env = append(os.Environ(), "CGO_ENABLED=0", "GOBIN="+dir)
	return setUp(install)
}

func setUp(c *exec.Cmd) error {
	if output, err := c.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", c, err, output)
	}
	return nil
}
