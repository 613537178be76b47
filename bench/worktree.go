package main

// This file measures how long it takes to get a new worktree of a Node project through its first test. The project's
// dependencies are real packages, which webapp/package-lock.json pins.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	// npmCache keeps the packages' archives, so that they are downloaded only once.
	npmCache = "../bin/bench-npm-cache"
	// leastInstalled is the size in bytes that the row promises.
	leastInstalled = 500_000_000

	appCode = `const { createElement } = require("react");
const { renderToString } = require("react-dom/server");

exports.greet = (name) => renderToString(createElement("p", null, "Hello, " + name));
`
	appTest = `const assert = require("node:assert");
const { test } = require("node:test");
const { greet } = require("../src/greet.js");

test("greets", () => assert.equal(greet("world"), "<p>Hello, world</p>"));
`
	appTestCommand = "node --test --test-reporter=tap"
)

// readyWorktree sets a run in a worktree beside the usual way to get one: git worktree add, and then npm ci from a
// cache that has every package. Both sides end when the project's test has passed.
func readyWorktree(s *site) (result, error) {
	cache, err := filepath.Abs(npmCache)
	if err != nil {
		return result{}, err
	}
	install := "npm ci --ignore-scripts --no-audit --no-fund --cache " + quoted(cache)
	size, count, err := s.newApp(install + " --prefer-offline")
	if err != nil {
		return result{}, err
	}
	ours := &command{
		name:  "project",
		args:  s.withGit("exec", "work", "--worktree"),
		check: func(output string) error { return holds(output, "Passing tests: 1.") },
	}
	if err := s.install(ours); err != nil {
		return result{}, err
	}
	r, err := slowRace(
		func() (sample, error) {
			cost, err := s.run(ours)
			return sample{time: cost.time}, err // The peak memory would be that of Node.
		},
		func() (sample, error) { return s.freshInstall(install + " --offline") })
	r.note += fmt.Sprintf("\n- The worktree's dependencies are %d MB in %d files. `npm ci` takes them from a warm cache, with no network and no install scripts.",
		size/1_000_000, count)
	return r, err
}

// newApp commits the project and installs its dependencies. It returns their size in bytes, and their number of files.
func (s *site) newApp(install string) (size int64, count int, err error) {
	project := workspace(`result = VERIFY CHECK "test"
VERIFY result.pass BECAUSE result.detail
PRESENT "Passing tests: {{len(result.tests)}}."`)
	project["layers.yaml"] = "checks:\n  test: {run: " + appTestCommand + ", report: tap}\n"
	project[".gitignore"] = "node_modules/\n"
	project["src/greet.js"] = appCode
	project["test/greet.test.js"] = appTest
	for _, name := range []string{"package.json", "package-lock.json"} {
		text, err := os.ReadFile(filepath.Join("webapp", name))
		if err != nil {
			return 0, 0, err
		}
		project[name] = string(text)
	}
	dir := s.path("project")
	if err := project.write(dir); err != nil {
		return 0, 0, err
	}
	if err := setUp(s.process("project", "sh", "-c", gitInit+" && "+gitCommit)); err != nil {
		return 0, 0, err
	}
	// The test must pass on the worktree's code. With this edit, it fails if it gets the checkout's.
	if err := (files{"src/greet.js": "throw new Error('This is the checkout.');\n"}).write(dir); err != nil {
		return 0, 0, err
	}
	if err := setUp(userShell(dir, install)); err != nil {
		return 0, 0, err
	}
	size, count, err = folderSize(filepath.Join(dir, "node_modules"))
	if err == nil && size < leastInstalled {
		err = fmt.Errorf("the dependencies are only %d bytes on this system", size)
	}
	return size, count, err
}

// freshInstall times a new worktree with an install of its own. The removal of that worktree is not timed.
func (s *site) freshInstall(install string) (sample, error) {
	start := time.Now()
	script := "git worktree add --quiet --detach ../fresh && cd ../fresh && " + install + " && " + appTestCommand
	output, err := userShell(s.path("project"), script).CombinedOutput()
	took := time.Since(start)
	if err = errors.Join(err, holds(string(output), "# pass 1\n")); err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%.2000s", script, err, output)
	}
	return sample{time: took}, setUp(s.process("project", "git", "worktree", "remove", "--force", "../fresh"))
}

// userShell gives a shell command that has the user's environment, from which npm knows its registry.
func userShell(dir, script string) *exec.Cmd {
	c := exec.Command("sh", "-c", script)
	c.Dir = dir
	return c
}

func folderSize(dir string) (size int64, count int, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		size += info.Size()
		count++
		return nil
	})
	return size, count, err
}
