package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"layers/internal/workspace"
)

// caches lists where build tools keep what they download and compile: the variable that moves the folder, its
// usual place under the home (~) or the system's cache folder, and the part of it that is written.
var caches = []struct{ variable, usual, part string }{
	{"GOCACHE", "go-build", ""}, {"GOPATH", "~/go", "pkg"}, {"GOMODCACHE", "", ""},
	{"GOLANGCI_LINT_CACHE", "golangci-lint", ""}, {"STATICCHECK_CACHE", "staticcheck", ""},
	{"npm_config_cache", "~/.npm", ""}, {"PIP_CACHE_DIR", "pip", ""}, {"UV_CACHE_DIR", "~/.cache/uv", ""},
	{"", "yarn", ""}, {"", "node/corepack", ""}, {"", "pnpm", ""}, {"", "pypoetry", ""}, {"", "ccache", ""},
}

// toolHomes lists the folders that hold both a tool's caches and its settings or programs. Only the caches may be written.
// A tool cannot make them in the sandbox, so they are made for a project that has one of its signs.
var toolHomes = []struct {
	variable, usual string
	signs, caches   []string
}{
	{"CARGO_HOME", "~/.cargo", []string{"Cargo.toml"}, []string{"registry", "git"}},
	{"MAVEN_USER_HOME", "~/.m2", []string{"pom.xml"}, []string{"repository", "wrapper"}},
	{"GRADLE_USER_HOME", "~/.gradle", []string{"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"},
		[]string{"caches", "wrapper", "native", "daemon", "workers", "notifications", "jdks", "kotlin-profile", ".tmp"}},
}

// allowToolHomes makes the caches in the tools' own folders writable. dirs are the folders in which commands start.
func (b *Box) allowToolHomes(dirs []string) {
	for _, tool := range toolHomes {
		var signs []string
		for _, dir := range dirs {
			for _, sign := range tool.signs {
				signs = append(signs, filepath.Join(b.Path(dir), sign))
			}
		}
		home := b.Path(cmp.Or(b.Env.Get(tool.variable), tool.usual))
		isUsed := len(existing(signs)) > 0
		for _, cache := range tool.caches {
			if isUsed {
				_ = os.MkdirAll(filepath.Join(home, cache), 0o777) // The tool will say so if it cannot do without.
			}
			b.Allow(filepath.Join(home, cache))
		}
	}
	b.Allow(filepath.Join(b.Path(cmp.Or(b.Env.Get("CARGO_HOME"), "~/.cargo")), ".package-cache")) // Cargo's lock
	// Java ignores TMPDIR.
	b.Env = append(b.Env, strings.TrimSpace(`JAVA_TOOL_OPTIONS=-Djava.io.tmpdir="`+b.Temp+`" `+b.Env.Get("JAVA_TOOL_OPTIONS")))
}

func (b *Box) cacheDir() string {
	if runtime.GOOS == "darwin" {
		return b.Path("~/Library/Caches")
	}
	return b.Path(cmp.Or(b.Env.Get("XDG_CACHE_HOME"), "~/.cache"))
}

// ownCache returns a folder that lasts from one box to the next, if the user has somewhere for one.
func (b *Box) ownCache(name string) string {
	dir := filepath.Join(b.cacheDir(), "layers", name)
	if b.Env.Get("HOME") == "" || os.MkdirAll(dir, 0o700) != nil {
		dir = filepath.Join(b.Temp, name)
		_ = os.MkdirAll(dir, 0o700) // the tool that needs it will say so
	}
	return dir
}

// AllowCaches makes the build caches writable. A tool that has none yet could not make it, so it is given one of ours.
// A container has a home of its own for them. dirs are the folders in which commands will start.
func (b *Box) AllowCaches(dirs ...string) {
	if b.Config.Kind != workspace.NativeSandbox {
		return
	}
	configDir, _ := os.UserConfigDir()
	goEnv, _ := os.ReadFile(cmp.Or(b.Env.Get("GOENV"), filepath.Join(configDir, "go", "env"))) // what `go env -w` has set
	settings, own := slices.Concat(strings.Split(string(goEnv), "\n"), b.Env), b.ownCache("tools")
	b.Allow(own)
	b.allowToolHomes(dirs)
	for _, cache := range caches {
		dir, _, _ := strings.Cut(settings.Get(cache.variable), string(os.PathListSeparator))
		switch {
		case filepath.IsAbs(dir):
			_ = os.MkdirAll(filepath.Join(dir, cache.part), 0o777) // as the tool would
		case cache.usual == "":
			continue
		case strings.HasPrefix(cache.usual, "~"):
			dir = b.Path(cache.usual)
		default:
			dir = filepath.Join(b.cacheDir(), cache.usual)
		}
		if _, err := os.Stat(filepath.Join(dir, cache.part)); err == nil {
			b.Allow(filepath.Join(dir, cache.part))
		} else if cache.variable != "" {
			b.Env = append(b.Env, cache.variable+"="+filepath.Join(own, filepath.Base(cache.usual)))
		}
	}
}
