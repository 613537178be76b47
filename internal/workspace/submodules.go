package workspace

// A worktree's submodules are filled from the checkout's, with no network. Each is a clone that shares the objects.

import (
	"os"
	"path/filepath"
	"strings"
)

// submodules returns the commit that a repository records for each of its submodules, by its path.
func submodules(g git) map[string]string {
	commits := map[string]string{}
	if !exists(filepath.Join(g.dir, ".gitmodules")) {
		return commits
	}
	out, _ := g.run("", "ls-files", "-z", "--stage") // With no list there is nothing to fill.
	for _, entry := range splitZero(out) {
		if rest, isSubmodule := strings.CutPrefix(entry, gitlink+" "); isSubmodule {
			_, name, _ := strings.Cut(rest, "\t")
			commits[name] = strings.Fields(rest)[0]
		}
	}
	return commits
}

// fillSubmodules fills each empty submodule of a repository from the one in a checkout. One stays empty if the checkout has
// not got its commit. The baseline then shows what that breaks.
func fillSubmodules(g git, checkout string) error {
	for name, commit := range submodules(g) {
		source, target := filepath.Join(checkout, name), filepath.Join(g.dir, name)
		entries, _ := os.ReadDir(target)
		if len(entries) > 0 || !exists(filepath.Join(source, ".git")) {
			continue
		}
		if _, err := (git{dir: source}).run("", "cat-file", "-e", commit); err != nil {
			continue
		}
		if _, err := (git{dir: g.dir}).run("", "clone", "--quiet", "--shared", "--no-checkout", "--", source, target); err != nil {
			return err
		}
		inner := git{dir: target}
		if _, err := inner.run("", "checkout", "--quiet", "--detach", commit); err != nil {
			return err
		}
		if err := fillSubmodules(inner, source); err != nil {
			return err
		}
	}
	return nil
}

// recordedCommit returns the commit that a repository's HEAD records for a submodule.
func recordedCommit(g git, name string) string {
	out, _ := g.run("", "rev-parse", "--verify", "--quiet", "HEAD:./"+name) // With no commit it counts as changed.
	return strings.TrimSpace(out)
}

// isUntouched reports whether a submodule is unchanged at a commit that the checkout's has too, so that removing it loses nothing. A check
// could have written the submodule's own settings, so it is compared through the checkout's repository for it.
func isUntouched(source, target, commit string) bool {
	head, _ := os.ReadFile(filepath.Join(target, ".git", "HEAD"))
	repository, err := git{dir: source}.run("", "rev-parse", "--absolute-git-dir")
	if commit == "" || strings.TrimSpace(string(head)) != commit || err != nil {
		return false
	}
	scratch, err := os.MkdirTemp("", "layers-index-")
	if err != nil {
		return false
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	g := git{dir: target, top: target, repository: strings.TrimSpace(repository), index: filepath.Join(scratch, "index")}
	if _, err := g.run("", "read-tree", commit); err != nil {
		return false
	}
	_, _ = g.run("", "update-index", "-q", "--refresh") // What differs is listed below.
	changed, err := g.run("", "ls-files", "--modified", "--deleted", "--others", "--exclude-standard")
	return err == nil && changed == ""
}
