package main

import "testing"

const wentRed = "Task 1 is done (red, failing"

func TestRunnersGoFromRedToTheArchive(t *testing.T) {
	t.Parallel()
	for _, s := range []sample{ // The slowest start first.
		gradleSample, mavenSample, cargoSample, vitestSample, jestSample, mochaSample, nodeSample, goSample, pytestSample, unittestSample,
	} {
		t.Run(s.runner, func(t *testing.T) {
			p := s.start(t)
			p.begin("WI-1", s.plan(s.name))
			p.put(s.test, s.testsWith(s.newTest))
			p.wants(3, wentRed, "submit")
			p.wants(1, "0 passed, 1 failed, of a selection", "check", "test", s.name)

			p.fixSign(s.code)
			wantSaid(t, p.finish("WI-1"), "green, 2 passing")
			p.wants(0, "WI-1", "table", "pool_archive", "--where", `.status == "done"`)
		})
	}
}

// Before any run, nothing is known of where a test is.
func TestRunnersCheckOneTestInANewProject(t *testing.T) {
	t.Parallel()
	for _, s := range []sample{cargoSample, jestSample, nodeSample, goSample, pytestSample} {
		t.Run(s.runner, func(t *testing.T) {
			p := s.with(map[string]string{s.test: s.testsWith(s.newTest)}).start(t)
			p.wants(1, "0 passed, 1 failed, of a selection", "check", "test", s.name)
		})
	}
}
