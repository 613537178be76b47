package workspace

// A new worktree has only what git tracks, so its tests would lack their dependencies. It borrows them from the checkout.
// That needs no network, and takes time in proportion to the number of packages, not of files.
//
// Only dependencies are borrowed, and never a folder of built files: those were built from the checkout's code, which is
// not the code under test. A borrowed folder is a real one that holds links, and whatever in it pointed at the checkout's
// own code points at the worktree's.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// borrowedMark is a file in each borrowed folder that has git ignore it, whatever the project's own rules are.
	borrowedMark = ".gitignore"
	borrowedText = "# layers made this folder from the one in your checkout.\n*\n"

	// maxCopied is the size of the largest file that is copied. A larger one is linked.
	maxCopied = 1 << 20
)

// isDependencyFolder reports whether a folder holds installed packages or their descriptions.
func isDependencyFolder(dir string) bool {
	name := filepath.Base(dir)
	isYarn := filepath.Base(filepath.Dir(dir)) == ".yarn"
	return name == "node_modules" || name == "vendor" || name == ".yarn" || isYarn || strings.HasSuffix(name, ".egg-info") || isVirtualEnv(dir)
}

func isVirtualEnv(dir string) bool { return exists(filepath.Join(dir, "pyvenv.cfg")) }

// untracked lists what git does not track in a checkout, relative to its top. A folder with no tracked file is one entry, which ends in a slash.
func untracked(top string, options ...string) ([]string, error) {
	out, err := git{dir: top}.run("", append([]string{"ls-files", "-z", "--others", "--directory"}, options...)...)
	return splitZero(out), err
}

// Dependencies returns the folders of installed packages in a checkout, relative to its top.
func Dependencies(top string) (dirs []string) {
	entries, _ := untracked(top) // A folder that is in no repository has no worktree either.
	for _, entry := range entries {
		name := strings.TrimSuffix(entry, "/")
		if info, err := os.Stat(filepath.Join(top, name)); err == nil && info.IsDir() && isDependencyFolder(filepath.Join(top, name)) {
			dirs = append(dirs, name)
		}
	}
	return dirs
}

// A Loan is what a folder borrows from a checkout. Both paths are absolute, and stand for the top of the repository.
type Loan struct{ Checkout, Folder string }

// Borrow gives the folder each folder of dependencies that it lacks. It can be called again after a crash.
func (l Loan) Borrow() error {
	for _, name := range Dependencies(l.Checkout) {
		target := filepath.Join(l.Folder, name)
		if exists(target) || !exists(filepath.Dir(target)) {
			continue
		}
		source, err := filepath.EvalSymlinks(filepath.Join(l.Checkout, name))
		if err != nil {
			return err
		}
		draft := l.Folder + ".borrowing" // So a folder is either whole or not there.
		if err := os.RemoveAll(draft); err != nil {
			return err
		}
		if err := l.mirror(source, draft, isVirtualEnv(source)); err != nil {
			return err
		}
		mark := filepath.Join(draft, borrowedMark)
		if err := errors.Join(os.RemoveAll(mark), os.WriteFile(mark, []byte(borrowedText), 0o666), os.Rename(draft, target)); err != nil {
			return err
		}
	}
	return nil
}

// Lent returns the paths in the checkout that a check in the folder still needs: the dependencies, and whatever else git
// does not track and a text, such as PATH or a command, names.
func (l Loan) Lent(text string) (paths []string) {
	entries, _ := untracked(l.Checkout) // A folder that is in no repository lends nothing.
	for _, entry := range entries {
		name := filepath.Join(l.Checkout, entry)
		if isDependencyFolder(name) || strings.Contains(text, name) {
			paths = append(paths, name)
		}
	}
	return paths
}

// installMarks are what changes in a folder of dependencies when a package is installed or removed.
var installMarks = []string{".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml", "modules.txt", "lib/*/site-packages"}

// StampIgnored returns a text that changes when those ignored files of a checkout do that tests usually depend on: the
// installed packages and the .env files.
func StampIgnored(top string) string {
	patterns := []string{".env*"}
	for _, dir := range Dependencies(top) {
		for _, mark := range installMarks {
			patterns = append(patterns, path.Join(dir, mark))
		}
	}
	return stamp(top, patterns)
}

// StampOwn is StampIgnored for the folder, in which a person may have installed packages of its own. It goes by their
// names, so that two folders which have only borrowed get the same stamp.
func (l Loan) StampOwn() (text string) {
	for _, dir := range Dependencies(l.Checkout) {
		for _, pattern := range []string{"*", "lib/*/site-packages/*"} {
			names, _ := fs.Glob(os.DirFS(filepath.Join(l.Folder, dir)), pattern) // The patterns are well formed.
			text += strings.Join(slices.DeleteFunc(names, func(name string) bool { return name[0] == '.' }), " ")
		}
	}
	return text
}

func stamp(dir string, patterns []string) (text string) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // A folder whose name is no good pattern is left out.
		for _, name := range names {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
				text += fmt.Sprintf("%s %d %d\n", name, info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return text
}

// toolCaches are the folders in node_modules where tools keep what they have compiled. The worktree gets its own.
var toolCaches = []string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp", "__pycache__"}

// mirror fills a new folder with links to the packages in another.
func (l Loan) mirror(source, target string, isPython bool) error {
	entries, err := os.ReadDir(source)
	if err = errors.Join(err, os.Mkdir(target, 0o777)); err != nil {
		return err
	}
	// pip would write through a link into the checkout. So Python gets the checkout's packages as one more entry of its path.
	isSite := isPython && filepath.Base(source) == "site-packages"
	if isSite {
		err = os.WriteFile(filepath.Join(target, "!layers.pth"), []byte(source+"\n"), 0o666)
	}
	for _, entry := range entries {
		name := entry.Name()
		from, to := filepath.Join(source, name), filepath.Join(target, name)
		leadsToCode := path.Ext(name) == ".pth" || path.Ext(name) == ".egg-link" || strings.HasPrefix(name, "__editable__")
		holdsPackages := name[0] == '@' || name == ".bin" || isPython && !slices.Contains([]string{"share", "include"}, name)
		switch {
		case err != nil:
			return err
		case slices.Contains(toolCaches, name) || isSite && !leadsToCode:
		case entry.Type()&fs.ModeSymlink != 0:
			err = l.relink(from, to)
		case entry.IsDir() && holdsPackages:
			err = l.mirror(from, to, isPython)
		case entry.IsDir():
			err = os.Symlink(from, to)
		default:
			err = l.copyFile(from, to)
		}
	}
	return err
}

// relink copies a link. One that leads to somewhere in the checkout, as to a package of a workspace, leads to that place in the folder.
func (l Loan) relink(from, to string) error {
	text, err := os.Readlink(from)
	if err != nil {
		return err
	}
	leadsTo := text
	if !filepath.IsAbs(text) {
		leadsTo = filepath.Join(filepath.Dir(from), text)
	}
	return os.Symlink(l.Relocate(leadsTo), to)
}

// Relocate returns the folder's own path for a path in the checkout, and any other path as it is.
func (l Loan) Relocate(name string) string {
	inside, err := filepath.Rel(l.Checkout, name)
	if err != nil || !filepath.IsLocal(inside) {
		return name
	}
	return filepath.Join(l.Folder, inside)
}

// shimPath matches a path in one of the scripts that pnpm writes to start a program. Such a path is relative to the
// script, and may lead out of the checkout, so it is made absolute before it is relocated.
var shimPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(regexp.QuoteMeta(shimBase) + `/\.\./[^"\s]*`) })

const shimBase = "$basedir"

// copyFile copies a small file with its time, and has the checkout's path in it name the folder. A large or binary file keeps that path.
func (l Loan) copyFile(from, to string) error {
	info, err := os.Stat(from)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	if info.Size() > maxCopied {
		return os.Symlink(from, to)
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	text := string(data)
	if !strings.Contains(text, "\x00") {
		text = shimPath().ReplaceAllStringFunc(text, func(relative string) string {
			return filepath.Join(filepath.Dir(from), strings.TrimPrefix(relative, shimBase))
		})
		var pairs []string
		for _, end := range []string{"/", "\n", "'", `"`} {
			pairs = append(pairs, l.Checkout+end, l.Folder+end)
		}
		text = strings.TrimSuffix(strings.NewReplacer(pairs...).Replace(text+"\n"), "\n") // A .pth file may have no line end.
	}
	return writeLike(from, to, []byte(text))
}

// CopyIgnoredFiles gives the folder the single files that git ignores among the tracked ones, such as a generated version
// file or .env. They keep their times, so a build takes them for older than the sources. ignores says which of some
// paths git ignores in the folder too: any other would be taken for work.
func (l Loan) CopyIgnoredFiles(ignores func(names []string) []string) error {
	entries, _ := untracked(l.Checkout, "--ignored", "--exclude-standard") // A folder that is in no repository lends nothing.
	entries = slices.DeleteFunc(entries, func(name string) bool {
		info, err := os.Lstat(filepath.Join(l.Checkout, name))
		target := filepath.Join(l.Folder, name)
		return err != nil || !info.Mode().IsRegular() || info.Size() > maxIgnoredFile || exists(target) || !exists(filepath.Dir(target))
	})
	for _, name := range ignores(entries) {
		if err := copyWithTime(filepath.Join(l.Checkout, name), filepath.Join(l.Folder, name)); err != nil {
			return err
		}
	}
	return nil
}

// maxIgnoredFile is the size of the largest ignored file that a worktree gets. A compiled extension may be that large.
const maxIgnoredFile = 64 << 20

func copyWithTime(from, to string) error {
	data, err := os.ReadFile(from)
	if errors.Is(err, fs.ErrPermission) { // The tests could not have read it either.
		return nil
	} else if err != nil {
		return err
	}
	return writeLike(from, to, data)
}

// writeLike writes a file with the permissions and the time of another.
func writeLike(model, name string, data []byte) error {
	info, err := os.Stat(model)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(name, data, info.Mode().Perm()), os.Chtimes(name, info.ModTime(), info.ModTime()))
}

// Environ returns the variables with each path that leads into the checkout leading into the folder, if the folder has it.
// So a virtual environment that is active is the folder's own.
func (l Loan) Environ(env Environ) (moved Environ) {
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		paths := filepath.SplitList(value)
		for i, each := range paths {
			if own := l.Relocate(each); filepath.IsAbs(each) && exists(own) && own != each {
				paths[i] = own
				variable = name + "=" + strings.Join(paths, string(filepath.ListSeparator))
			}
		}
		moved = append(moved, variable)
	}
	return moved
}
