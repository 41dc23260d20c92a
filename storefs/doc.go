// Package storefs is the layout of an rssd tree on disk: the names of its
// files, scans of its folders, durable batches of writes, and the lock.
//
// All paths are relative to the root and have slashes, as in package io/fs.
//
// # The order of writes
//
// A [Batch] takes these steps. Only after them may a caller save a cache or log an event, so that
// neither claims what the tree lacks.
//
//  1. Each document is written to a temp file in its folder.
//  2. The temp files are synced.
//  3. They are renamed: first feed.xml, then the revisions, oldest first. A revision's rename never
//     replaces a file.
//  4. Symlinks are made, or replaced by a rename.
//  5. Each folder that changed is synced. For a new folder or a feed.xml, all the folders above it are
//     synced too.
//
// rssd syncs by calling fsync on each file or folder. When eight or more are waiting, it calls syncfs
// once instead, which is faster. It does so only where syncfs is as safe: on Linux 5.8 or later, on
// ext4, XFS or Btrfs, and only until the call first reports an error. It also avoids syncfs while the
// machine has more than 64 MiB left to write, so that a poll does not wait for another program's data.
// On macOS it calls fsync on each, and then has the drive empty its cache with one F_FULLFSYNC for
// them all.
//
// If a file system does not keep the changes within a folder in order, a crash may leave a dangling
// symlink, which the next start removes.
//
// # One writer
//
// A writer locks the root folder itself, and also the file .lock in it, which is all that version
// 0.1.0 locks.
//
// Should two writers meet all the same, neither can overwrite a revision: the later one's poll fails
// with the kind storage. A revision gets its name by a rename that refuses to replace
// (RENAME_NOREPLACE on Linux, RENAME_EXCL on macOS), or else by a hard link. On a file system that has
// neither, rssd looks whether the name is free just before it renames.
package storefs
