package workspace

// A sandboxed check can write all of a worktree, the .git file that names its repository too. So that file is never
// believed: each git command is told the repository, as the checkout's own has it on record.

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"layers/internal/store"
)

// rootMark, in git's folder for a worktree, holds the root of the workspace that made it. It is written last.
const rootMark = "layers-root"

// In returns the workspace as a run in a worktree sees it. For nil that is the workspace itself.
func (w *Workspace) In(tree *store.Worktree) *Workspace {
	in := *w
	in.Disk, in.Worktree = tree.Disk(w.Disk, w.Root), tree
	return &in
}

// Path returns where a file under the root really is.
func (w *Workspace) Path(name string) string {
	return w.Worktree.Path(w.Root, filepath.Join(w.Root, name))
}

// Hash returns the hash of a file under the root, or "" if it cannot be read.
func (w *Workspace) Hash(name string) string {
	text, _, err := store.ReadFile(store.OS{}, w.Path(name))
	if err != nil {
		return ""
	}
	return store.Hash(text)
}

// BranchOf returns the branch of the worktree of that name.
func BranchOf(name string) string { return "layers/" + name }

// PlanWorktree says where the worktree of that name goes. It makes nothing.
func (w *Workspace) PlanWorktree(parent, name string) (*store.Worktree, error) {
	out, err := git{dir: w.Root}.run("", "rev-parse", "--show-prefix", "--verify", "--quiet", "HEAD")
	prefix, _, _ := strings.Cut(out, "\n")
	if ignored, _ := (git{dir: w.Root}).ignores(""); err != nil || prefix != "" && ignored {
		return nil, errors.New("a worktree needs a git repository with a commit; make one, or pass --worktree=false")
	}
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	parent, err = filepath.EvalSymlinks(parent)
	top := filepath.Join(parent, name)
	return &store.Worktree{Branch: BranchOf(name), Top: top, Root: filepath.Join(top, prefix), Shared: append(NewGuard(w, "").Protected(), store.Private)}, err
}

// worktreeGit returns git for a worktree, if the checkout's repository has one at that place.
func (w *Workspace) worktreeGit(tree *store.Worktree) (g git, found bool, err error) {
	out, err := git{dir: w.Root}.run("", "rev-parse", "--path-format=absolute", "--git-common-dir")
	folder := filepath.Join(strings.TrimSpace(out), "worktrees")
	entries, _ := os.ReadDir(folder) // there need be none
	for _, entry := range entries {
		repository := filepath.Join(folder, entry.Name())
		text, _ := os.ReadFile(filepath.Join(repository, "gitdir"))
		if link := strings.TrimSpace(string(text)); slices.Contains([]string{link, filepath.Join(repository, link)}, filepath.Join(tree.Top, ".git")) {
			return git{dir: tree.Root, top: tree.Top, repository: repository}, true, err
		}
	}
	return git{}, false, err
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// OpenWorktree makes a worktree, on its branch if that has unmerged work and otherwise from the last commit. One that is there
// already is taken as it is. It reports whether it starts from earlier work.
func (w *Workspace) OpenWorktree(tree *store.Worktree) (earlier bool, err error) {
	awaitGit(filepath.Dir(tree.Top))
	g, found, err := w.worktreeGit(tree)
	switch {
	case err != nil:
		return false, err
	case found && exists(filepath.Join(g.repository, rootMark)) && exists(tree.Top):
		return true, nil
	case found: // it was cut off while it was made, or someone has deleted it
		if err := errors.Join(os.RemoveAll(tree.Top), os.RemoveAll(g.repository)); err != nil {
			return false, err
		}
	}
	checkout, args := git{dir: w.Root, holds: filepath.Dir(tree.Top)}, []string{"worktree", "add", "--quiet", tree.Top, tree.Branch}
	if earlier = w.Unmerged(tree.Branch); !earlier {
		args = []string{"worktree", "add", "--quiet", "-B", tree.Branch, tree.Top, "HEAD"}
	}
	if _, err = checkout.run("", args...); err != nil {
		return false, fmt.Errorf("there can be no worktree on the branch %s while it is checked out elsewhere, or while a branch is called layers; %w", tree.Branch, err)
	}
	if g, _, err = w.worktreeGit(tree); err == nil {
		err = errors.Join(os.MkdirAll(tree.Root, 0o777), os.MkdirAll(filepath.Join(w.Root, w.Config.Home), 0o777))
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(g.repository, rootMark), []byte(w.Root), 0o666)
	}
	return earlier, err
}

// Loan returns what a worktree borrows from the checkout.
func (w *Workspace) Loan(tree *store.Worktree) Loan { return Loan{Top(w.Root), tree.Top} }

// gitAtTop returns git for the top folder of a worktree that has been made.
func (w *Workspace) gitAtTop(tree *store.Worktree) (git, error) {
	g, found, err := w.worktreeGit(tree)
	if err == nil && !found {
		err = fmt.Errorf("the worktree %s is gone; cancel the run, and start it again", tree.Top)
	}
	g.dir = tree.Top
	return g, err
}

// FillSubmodules fills a worktree's empty submodules from the checkout's.
func (w *Workspace) FillSubmodules(tree *store.Worktree) error {
	if !exists(filepath.Join(tree.Top, ".gitmodules")) {
		return nil
	}
	g, err := w.gitAtTop(tree)
	if err != nil {
		return err
	}
	return fillSubmodules(g, Top(w.Root))
}

// Furnish gives a worktree the checkout's dependencies, and the single files that git ignores. It leaves what the worktree
// has, so it can be done again.
func (w *Workspace) Furnish(tree *store.Worktree) error {
	g, err := w.gitAtTop(tree)
	if err != nil {
		return err
	}
	loan := w.Loan(tree)
	if err := loan.Borrow(); err != nil {
		return err
	}
	return loan.CopyIgnoredFiles(g.ignoredAmong)
}

// Unmerged reports whether a branch exists, and has commits that the checkout lacks.
func (w *Workspace) Unmerged(branch string) bool {
	out, _ := git{dir: w.Root}.run("", "rev-list", "--max-count=1", "HEAD..refs/heads/"+branch, "--") // an error says that there is no such branch
	return out != ""
}

// Uncommitted reports whether the checkout has edits to project files that a new worktree would lack.
func (w *Workspace) Uncommitted() bool {
	args := []string{"status", "--porcelain", "--", "."}
	for _, name := range NewGuard(w, "").Protected() {
		args = append(args, ":(exclude,literal)"+name)
	}
	out, _ := git{dir: w.Root}.run("", args...) // it only words a note
	return out != ""
}

// A Kept is why a worktree stays though its work has been committed: it has files that no commit can hold.
type Kept []string

func (k Kept) Error() string {
	return "no commit can hold " + strings.Join(k, ", ") + ", which git ignores or which is a repository of its own"
}

// CloseWorktree commits what is in a worktree to its branch, and removes it. It reports whether there was one. written
// has the paths that its run has changed. If it fails, the worktree is as it was or its work is in the commit.
func (w *Workspace) CloseWorktree(tree *store.Worktree, message string, written []string) (bool, error) {
	g, found, err := w.worktreeGit(tree)
	if !found || err != nil {
		return false, err
	}
	// The mark goes before the files, so that what a crash leaves of them is never committed.
	if mark := filepath.Join(g.repository, rootMark); exists(mark) && exists(tree.Top) {
		if err := commitAll(g, tree, message); err != nil {
			return true, err
		}
		if kept := w.uncommittable(g, tree, written); kept != nil {
			return true, kept
		}
		if err := os.Remove(mark); err != nil {
			return true, err
		}
	}
	if err := store.RemoveAll(tree.Top); err != nil {
		return true, err
	}
	return true, os.RemoveAll(g.repository)
}

func (w *Workspace) uncommittable(g git, tree *store.Worktree, written []string) (kept Kept) {
	tracked, _ := g.staged() // the commit has just read the index
	for _, name := range slices.Sorted(maps.Keys(tracked)) {
		if !tracked[name] {
			inside, _ := os.ReadDir(filepath.Join(tree.Root, name))
			if len(inside) > 0 && !isUntouched(filepath.Join(w.Root, name), filepath.Join(tree.Root, name), recordedCommit(g, name)) {
				kept = append(kept, name)
			}
		}
	}
	for _, name := range written {
		if info, err := os.Lstat(filepath.Join(tree.Root, name)); err == nil && info.Mode().IsRegular() && !tracked[name] && !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}

func commitAll(g git, tree *store.Worktree, message string) error {
	if head, _ := g.run("", "symbolic-ref", "--quiet", "HEAD"); strings.TrimSpace(head) != "refs/heads/"+tree.Branch {
		return fmt.Errorf("the worktree %s is no longer on the branch %s; switch it back", tree.Top, tree.Branch)
	}
	g.dir, g.holds = tree.Top, filepath.Dir(tree.Top)
	awaitGit(g.holds)
	if _, err := g.run("", "add", "--all", "--", ".", ":(exclude,glob)**/__pycache__/**"); err != nil {
		return err
	}
	if _, differs := g.run("", "diff-index", "--cached", "--quiet", "HEAD"); differs == nil {
		return nil
	}
	// Maintenance would go on in the background, and inherit the lock.
	args := []string{"-c", "core.fsync=committed", "-c", "maintenance.auto=false", "commit", "--quiet", "--no-gpg-sign", "--cleanup=whitespace", "--file=-"}
	if _, nobody := g.run("", "var", "GIT_COMMITTER_IDENT"); nobody != nil {
		args = append([]string{"-c", "user.name=layers", "-c", "user.email=layers@localhost"}, args...)
	}
	_, err := g.run(strings.ReplaceAll(message, "\x00", ""), args...)
	return err
}

// rootOfWorktree returns the root of the workspace that made the worktree which holds dir, or "".
func rootOfWorktree(disk store.Disk, dir string) string {
	gitDir, _ := repository(disk, dir)
	if filepath.Base(filepath.Dir(gitDir)) != "worktrees" {
		return ""
	}
	root, _, _ := store.ReadFile(disk, filepath.Join(gitDir, rootMark))
	return root
}
