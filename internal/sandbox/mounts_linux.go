package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

const hasNamespaces = true

// enterNamespace has a keeper start in a mount namespace of its own. Anyone but root needs a user namespace for that, in
// which they stay who they are. The keeper then holds the two powers that it needs to mount, and hands on neither.
func enterNamespace(attributes *syscall.SysProcAttr) {
	attributes.Cloneflags = syscall.CLONE_NEWNS
	if mayMount() {
		return
	}
	attributes.Cloneflags |= syscall.CLONE_NEWUSER
	attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}}
	attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}}
	attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE}
}

func mayMount() bool {
	header, held := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	return unix.Capget(&header, &held[0]) == nil && held[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0
}

// keepPowersBack keeps a program that this thread starts from inheriting the keeper's powers.
func keepPowersBack() error {
	return unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
}

func sameDevice(first, second string) bool {
	var a, b unix.Stat_t
	return unix.Stat(first, &a) == nil && unix.Stat(second, &b) == nil && a.Dev == b.Dev
}

// mountAll makes the mounts in the keeper's namespace.
func mountAll(mounts []Mount) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("keeping its mounts to itself: %w", err)
	}
	// An earlier mount may cover a later one's paths, so they are all opened first.
	opened := make([]string, len(mounts))
	for i, m := range mounts {
		var err error
		if m.Kind == Bind {
			opened[i], err = openPath(m.Source)
		}
		if err != nil {
			return err
		}
	}
	for i, m := range mounts {
		var err error
		switch m.Kind {
		case Empty:
			err = errors.Join(os.MkdirAll(m.Target, 0o700), unix.Mount("tmpfs", m.Target, "tmpfs", 0, "mode=0755"))
		case Bind:
			err = bind(opened[i], m.Target)
		case Overlay:
			err = overlay(m.Source, m.Target)
		}
		if err != nil {
			return fmt.Errorf("mounting %s: %w", m.Target, err)
		}
	}
	return nil
}

// openPath returns a name for a file that goes on leading to it whatever is mounted later. It lasts as long as the keeper.
func openPath(name string) (string, error) {
	descriptor, err := unix.Open(name, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", &os.PathError{Op: "open", Path: name, Err: err}
	}
	return fmt.Sprintf("/proc/self/fd/%d", descriptor), nil
}

func bind(source, target string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if _, missing := os.Lstat(target); missing != nil && info.IsDir() {
		err = os.MkdirAll(target, 0o755)
	} else if missing != nil {
		err = os.WriteFile(target, nil, 0o600)
	}
	if err != nil {
		return err
	}
	return unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
}

func overlay(changes, target string) error {
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	upper, work := filepath.Join(changes, "upper"), filepath.Join(changes, "work")
	if err := errors.Join(os.MkdirAll(upper, 0o700), os.MkdirAll(work, 0o700), os.Chmod(upper, info.Mode())); err != nil {
		return err
	}
	options := "userxattr"
	for option, name := range map[string]string{"lowerdir": target, "upperdir": upper, "workdir": work} {
		opened, err := openPath(name) // A comma or a colon in a real path would break the options.
		if err != nil {
			return err
		}
		options += "," + option + "=" + opened
	}
	return unix.Mount("overlay", target, "overlay", 0, options)
}
