package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// git runs git in one folder, on one repository.
type git struct {
	dir             string
	repository, top string // if set, the repository and its work tree, in place of those that hold dir
	private         bool   // it is a run's own, and the user's settings do not apply
	index           string // if set, the file in the repository that takes the place of its index
	holds           string // if set, the folder on which awaitGit waits for it
}

// run drops the GIT_ variables that say where things are: inside a hook, they point at the user's own index.
func (g git) run(input string, args ...string) (string, error) {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_") && !strings.HasPrefix(v, "GIT_CONFIG") && !strings.HasPrefix(v, "GIT_AUTHOR_") && !strings.HasPrefix(v, "GIT_COMMITTER_")
	})
	env = append(env, "GIT_OPTIONAL_LOCKS=0")
	options := []string{"-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "-c", "core.hooksPath=" + os.DevNull} // a worker may have written a hook
	if g.repository != "" {
		env = append(env, "GIT_DIR="+g.repository, "GIT_WORK_TREE="+g.top)
	}
	if g.index != "" {
		env = append(env, "GIT_INDEX_FILE="+g.indexFile())
	}
	if g.private {
		env = append(env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
		options = append(options, "-c", "core.fsync=loose-object,index", "-c", "core.fsyncMethod=batch")
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("git", append(options, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = g.dir, env, strings.NewReader(input), &stdout, &stderr
	if err := runHolding(cmd, g.holds); errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("git is needed to see what a worker changes, and it is not installed")
	} else if err != nil {
		return stdout.String(), fmt.Errorf("git %s: %s: %w", args[slices.IndexFunc(args, func(a string) bool { return a[0] != '-' && !strings.Contains(a, "=") })], strings.TrimSpace(stderr.String()), err)
	}
	return stdout.String(), nil
}

func (g git) indexFile() string {
	if filepath.IsAbs(g.index) {
		return g.index
	}
	return filepath.Join(g.repository, cmp.Or(g.index, "index"))
}

// ignoredAmong returns those of some paths that git ignores.
func (g git) ignoredAmong(names []string) []string {
	if len(names) == 0 {
		return nil
	}
	out, _ := g.run(strings.Join(names, "\x00")+"\x00", "check-ignore", "-z", "--stdin") // It fails if it ignores none.
	return splitZero(out)
}

func (g git) updateIndex(names []string, options ...string) (err error) {
	if len(names) > 0 {
		_, err = g.run(strings.Join(names, "\x00")+"\x00", slices.Concat([]string{"update-index"}, options, []string{"-z", "--stdin"})...)
	}
	return err
}

// staged returns the paths in the index, and of each whether it is a file and not a nested repository.
func (g git) staged() (isFile map[string]bool, err error) {
	out, err := g.run("", "ls-files", "-z", "--stage")
	entries := splitZero(out)
	isFile = make(map[string]bool, len(entries))
	for _, entry := range entries {
		_, name, _ := strings.Cut(entry, "\t")
		isFile[name] = !strings.HasPrefix(entry, gitlink)
	}
	return isFile, err
}

// ignores reports whether git ignores a path, which need not exist.
func (g git) ignores(name string) (bool, error) {
	_, err := g.run("", "check-ignore", "--quiet", "--", "./"+name)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return false, nil
	}
	return err == nil, err
}

func splitZero(out string) []string {
	return slices.DeleteFunc(strings.Split(out, "\x00"), func(field string) bool { return field == "" })
}

// GitVersion returns the version of git, or says why it will not do.
func GitVersion() (string, error) {
	out, err := git{}.run("", "version")
	var major, minor int
	if _, _ = fmt.Sscanf(out, "git version %d.%d", &major, &minor); err == nil && major*1000+minor < 2031 { // for --path-format
		err = fmt.Errorf("%s is too old", strings.TrimSpace(out))
	}
	if err != nil {
		return "", fmt.Errorf("%w; install git 2.31 or later", err)
	}
	return strings.TrimSpace(out), nil
}

// Top returns the top folder of the checkout that holds dir, or "".
func Top(dir string) string {
	for ; !exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

// Rewritten returns, as they were then, the files in a folder of dir that have changed or gone since the checkout
// parted from a revision. So what the revision's own branch has gained since is not missed here.
func Rewritten(dir, revision, folder string) (map[string]string, error) {
	g := git{dir: Top(dir)}
	if g.dir == "" {
		return nil, errors.New("--since needs a git repository")
	}
	base, err := g.run("", "merge-base", "--end-of-options", revision, "HEAD")
	if err != nil {
		return nil, fmt.Errorf("git knows no %q that shares a commit with this checkout; in a shallow clone, fetch more history", revision)
	}
	base = strings.TrimSpace(base)
	inside, _ := filepath.Rel(g.dir, dir) // it is under the top
	out, err := g.run("", "--literal-pathspecs", "diff", "--name-only", "-z", "--no-renames", "--no-relative", "--diff-filter=DMT", base, "--", filepath.Join(inside, folder))
	old := map[string]string{}
	for _, name := range splitZero(out) {
		text, failed := g.run("", "cat-file", "blob", base+":"+name)
		name, _ = filepath.Rel(inside, name)
		old[filepath.ToSlash(name)], err = text, errors.Join(err, failed)
	}
	return old, err
}
