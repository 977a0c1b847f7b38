//! Replacing a file whole or not at all.

use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::{Problem, refuse_unless_file};

pub(super) fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Problem> {
    let mut draft = draft_beside(path)?;
    write(draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    draft.persist(path).map_err(|failed| failed.error)?;
    Ok(())
}

/// An empty file in the same folder, from which a rename is atomic.
pub(super) fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    refuse_unless_file(path)?;
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    // Made like any other file, so that it has the usual permissions.
    let create = |draft: &Path| std::fs::File::create_new(draft);
    tempfile::Builder::new().prefix(".saving-").make_in(folder.unwrap_or(Path::new(".")), create)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_old_file_survives_a_failure_at_any_write() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("game.save");
        std::fs::write(&path, "old").unwrap();
        for written in 0..=3 {
            let failed = replace(&path, |out| {
                out.write_all(&b"new"[..written])?;
                Err(io::ErrorKind::StorageFull.into())
            });
            assert!(failed.is_err());
            assert_eq!(std::fs::read(&path).unwrap(), b"old");
            assert_eq!(folder.path().read_dir().unwrap().count(), 1);
        }
        replace(&path, |out| out.write_all(b"new")).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"new");
    }
}
