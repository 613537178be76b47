//go:build !linux

package sandbox

import (
	"errors"
	"syscall"
)

const hasNamespaces = false

func enterNamespace(*syscall.SysProcAttr) {}

func keepPowersBack() error { return nil }

func sameDevice(_, _ string) bool { return false }

func mountAll([]Mount) error { return errors.New("this system has no mount namespaces") }
