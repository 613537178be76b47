// Package testenv gives tests a cleared environment, and folders with files in them.
package testenv

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Clear replaces the environment with a temporary home, and a PATH that holds only the programs that tests may
// run. Go's build cache is kept, or each test of a check would compile the standard library. It returns the clean-up.
func Clear() func() {
	home, err := os.MkdirTemp("", "layers-test-")
	must(err)
	bin := filepath.Join(home, "bin")
	must(os.Mkdir(bin, 0o700))
	for _, name := range []string{"go", "git", "sh", "cat", "sleep", "cp", "mv", "rm", "sed", "mktemp", "dirname", "kill", "yes", "head", "test", "env", "setsid", "node", "npm", "mkdir", "ln", "chmod"} {
		if found, err := exec.LookPath(name); err == nil {
			must(os.Symlink(found, filepath.Join(bin, name)))
		}
	}
	for _, name := range []string{"python3", "pytest"} {
		if found := findPythonProgram(name); found != "" {
			must(os.Symlink(found, filepath.Join(bin, name)))
		}
	}
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	must(err)
	complete := os.Getenv(completeVariable)
	os.Clearenv()
	for _, pair := range []string{
		completeVariable + "=" + complete, "HOME=" + home, "PATH=" + bin, "GOCACHE=" + strings.TrimSpace(string(cache)), "GOPROXY=off", "GOTOOLCHAIN=local", "CGO_ENABLED=0",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid",
	} {
		name, value, _ := strings.Cut(pair, "=")
		must(os.Setenv(name, value))
	}
	return func() { _ = os.RemoveAll(home) }
}

// findPythonProgram returns the path of python3 or of a script such as pytest, or "" if it is not installed.
// PATH may lead to a version manager's shim, which fails in a cleared environment. So we take the system's
// copy if there is one, and otherwise ask Python where the real program is.
func findPythonProgram(name string) string {
	if system, err := exec.LookPath("/usr/bin/" + name); err == nil {
		return system
	}
	interpreter, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err == nil {
		if beside, err := exec.LookPath(filepath.Join(filepath.Dir(string(interpreter)), name)); err == nil {
			return beside
		}
	}
	found, _ := exec.LookPath(name)
	return found
}

// completeVariable is set where every program that the tests can use has been installed, as in CI.
const completeVariable = "LAYERS_TEST_ALL"

var soaking = os.Getenv("LAYERS_SOAK") != ""

// Soak gives long under `make soak`, and otherwise short.
func Soak[T any](short, long T) T {
	if soaking {
		return long
	}
	return short
}

// Need skips a test that needs a program which is not installed. In CI it fails the test instead.
func Need(t testing.TB, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv(completeVariable) != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

func must(err error) {
	if err != nil {
		panic(fmt.Sprintf("setting up the tests: %v", err))
	}
}

// Files are texts by their paths.
type Files = map[string]string

// Write puts files under a folder.
func Write(t testing.TB, dir string, files Files) {
	t.Helper()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// Read returns the regular files under a folder, but for those of git and the lock.
func Read(t testing.TB, dir string) Files {
	t.Helper()
	files := Files{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (name == ".git" || name == ".layers") {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
