package storefs

import "golang.org/x/sys/unix"

func renameExclusive(from, to string) error {
	for {
		err := unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
		if err != unix.EINTR { // which FUSE and CIFS give for any signal
			return err
		}
	}
}
