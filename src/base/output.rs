//! Writes the user's files. No other module writes files, and a test checks that.
//!
//! A result replaces only a file that the [`Ledger`] knows as ours and unchanged. A file is written
//! beside its place and then renamed into it, so a crash or a full disk leaves the old file or the new.

mod kind;
mod ledger;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use sha2::Sha256;
use tempfile::{NamedTempFile, TempPath};

use super::system::IS_WEB_PAGE;
pub use kind::FileKind;
pub use ledger::Ledger;
use ledger::{DigestWriter, ExistingFile};

/// The most symbolic links in a row that are followed. Linux has the same limit.
const MAX_LINKS: usize = 40;

/// Who may read a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FileAccess {
    /// The file keeps the permissions of the one that it replaces. A new file gets those that the
    /// umask allows.
    #[default]
    Usual,
    /// Only the owner can read it. This is for progress, and for traffic, in which masking may have
    /// missed a secret.
    Owner,
}

/// A file that is about to be written.
#[derive(Clone, Copy)]
pub struct OutputFile<'a> {
    pub path: &'a Path,
    pub kind: FileKind,
    pub readers: FileAccess,
    /// The user has agreed to replace whatever is there.
    pub forced: bool,
    /// The record of the files that mcplings has written. Without it, no file is known as ours.
    pub ledger: Option<&'a Ledger>,
}

impl<'a> OutputFile<'a> {
    pub fn new(path: &'a Path, kind: FileKind) -> Self {
        let readers = match kind {
            FileKind::Trace | FileKind::ProgressExport | FileKind::Stored => FileAccess::Owner,
            FileKind::Printout | FileKind::Work => FileAccess::Usual,
        };
        Self { path, kind, readers, forced: false, ledger: None }
    }

    /// Fails if writing would destroy something. A slow command asks this before it starts.
    pub fn check(&self) -> Result<()> {
        if self.forced || self.kind == FileKind::Stored || is_stream(self.path) {
            return Ok(());
        }
        let reason = match ExistingFile::at(self.path, self.ledger) {
            ExistingFile::Nothing | ExistingFile::Unchanged(FileKind::Printout) => return Ok(()),
            ExistingFile::Unchanged(kind) if kind == self.kind && kind != FileKind::Work => {
                return Ok(());
            }
            ExistingFile::Unchanged(FileKind::Trace) => "is a trace of a real server",
            ExistingFile::Unchanged(FileKind::ProgressExport) => "holds progress",
            ExistingFile::Changed => "has been changed since mcplings wrote it",
            ExistingFile::Unchanged(_) | ExistingFile::Unknown => "exists, and may hold your work",
        };
        bail!("{} {reason}; choose another name, or add --force to replace it", self.path.display())
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.write_with(|out| out.write_all(bytes))
    }

    pub fn write_with(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.check()?;
        let cannot_write = || format!("cannot write {}", self.path.display());
        let Some(ledger) = self.ledger.filter(|_| !is_stream(self.path)) else {
            return self.replace(write).with_context(cannot_write);
        };
        let mut digest = Sha256::default();
        self.replace(|out| write(&mut DigestWriter::new(out, &mut digest)))
            .with_context(cannot_write)?;
        // The file is already written. If the ledger cannot record it, the next command only asks
        // for `--force`.
        let _ = ledger.record(self.path, self.kind, digest);
        Ok(())
    }

    fn replace(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        if is_stream(self.path) {
            return write_buffered(File::create(self.path)?, write);
        }
        let path = follow_links(self.path);
        // A rename would replace even a read-only file, so this first checks that the file can be
        // opened for writing.
        let old = match File::options().write(true).open(&path) {
            Ok(file) => Some(file),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let new = match (temporary_beside(&path, self.readers), old) {
            (Ok(new), Some(old)) if self.readers == FileAccess::Usual => {
                new.as_file().set_permissions(old.metadata()?.permissions())?;
                new
            }
            (Ok(new), _) => new,
            // The file is writable, but no new file can be created in its folder.
            (Err(error), Some(old))
                if error.kind() == io::ErrorKind::PermissionDenied
                    && self.readers == FileAccess::Usual =>
            {
                old.set_len(0)?;
                return write_buffered(old, write);
            }
            (Err(error), _) => return Err(error),
        };
        write_buffered(new.as_file(), write)?;
        new.as_file().sync_data()?;
        new.persist(path)?;
        Ok(())
    }
}

/// Writes a file where there is none, and the folders that lead to it.
pub fn create(path: &Path, bytes: &[u8], readers: FileAccess) -> io::Result<()> {
    fs::create_dir_all(folder_of(path))?;
    // WASI's C library cannot make the hard link that is used below, and a page has no disk to fail.
    if IS_WEB_PAGE {
        return File::create_new(path)?.write_all(bytes);
    }
    let mut file = temporary_beside(path, readers)?;
    file.write_all(bytes)?;
    file.persist_noclobber(path)?;
    Ok(())
}

/// Opens a new recording, to be written as the traffic passes. Only its owner can read it.
///
/// Hosts start a server several times, even at once, so a random part follows `prefix`.
pub fn create_recording(folder: &Path, prefix: &str) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(prefix).suffix(".jsonl").rand_bytes(4);
    let (file, _) = builder.tempfile_in(folder)?.keep()?;
    Ok(file)
}

/// A private file for another program to edit. It is removed when the path is dropped.
pub fn scratch(extension: &str, text: &str) -> io::Result<TempPath> {
    let suffix = format!(".{extension}");
    let mut file = tempfile::Builder::new().prefix("answer-").suffix(&suffix).tempfile()?;
    file.write_all(text.as_bytes())?;
    Ok(file.into_temp_path())
}

/// Moves a file to the first free name of `STEM-1.json`, `STEM-2.json` and so on, in its folder.
pub fn set_aside(path: &Path, stem: &str) -> io::Result<PathBuf> {
    let mut number = 1;
    loop {
        let aside = path.with_file_name(format!("{stem}-{number}.json"));
        if aside.symlink_metadata().is_err() {
            fs::rename(path, &aside)?;
            return Ok(aside);
        }
        number += 1;
    }
}

pub fn write_buffered(
    out: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    write(&mut out)?;
    out.flush()
}

/// Whether `path` is a device, a pipe or an open descriptor, which is written to and not replaced.
fn is_stream(path: &Path) -> bool {
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    descriptors.iter().any(|name| path.starts_with(name))
        || path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// The path that a symbolic link leads to, even if nothing is there yet. Writing there leaves the
/// link in place.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { break };
        path = folder_of(&path).join(target);
    }
    path
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn temporary_beside(path: &Path, readers: FileAccess) -> io::Result<NamedTempFile> {
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    if readers == FileAccess::Owner {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    #[cfg(not(unix))]
    let _ = readers;
    tempfile::Builder::new().prefix(".mcplings-").make_in(folder_of(path), |new| options.open(new))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_leaves_the_old_file_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.txt");
        let file = OutputFile::new(&path, FileKind::Stored);
        file.write(b"old").unwrap();
        let failed = file.write_with(|out| {
            out.write_all(&[b'x'; 100_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(failed.is_err());
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
        assert!(create(&path, b"new", FileAccess::Usual).is_err());
    }

    #[cfg(unix)]
    #[test]
    fn a_link_and_the_permissions_stay() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let real = folder.path().join("real");
        let link = folder.path().join("link");
        symlink("real", &link).unwrap();
        let file = OutputFile { forced: true, ..OutputFile::new(&link, FileKind::Printout) };
        file.write(b"old").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        file.write(b"new").unwrap();
        assert_eq!(fs::read(&real).unwrap(), b"new");
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}
