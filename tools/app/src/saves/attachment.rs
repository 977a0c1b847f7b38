//! Data that a window keeps with a save, such as a picture and the place of the camera.
//!
//! It follows the save's last chunk, where [`Save::read`] never looks, so nothing in it can stop the
//! save from loading. Its footer is the length of its contents, their checksum and a magic number.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use phalanx_engine::files::Save;
use phalanx_engine::{Frame, Game, HashTree, codec};

const MAGIC: [u8; 8] = *b"\x89PHXMORE";
const FOOTER_BYTES: u64 = 24;
const MAX_BYTES: u64 = 8 << 20;

/// Named pieces of data that are stored at the end of a save, and are not part of its state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attachment {
    /// The data, by name.
    pub parts: BTreeMap<String, Vec<u8>>,
}

impl Attachment {
    /// Reads the attachment at the end of a file, without reading the rest. Returns `None` if there
    /// is none, or if it is damaged. Whoever wrote the file chose what its parts hold.
    pub fn read(path: &Path) -> Option<Self> {
        // Opening a pipe would wait for its other end.
        let mut file = path.is_file().then(|| File::open(path).ok())??;
        let end = file.seek(SeekFrom::End(-(FOOTER_BYTES as i64))).ok()?;
        let mut footer = [[0; 8]; 3];
        file.read_exact(footer.as_flattened_mut()).ok()?;
        let len = u64::from_le_bytes(footer[0]);
        if footer[2] != MAGIC || len > MAX_BYTES.min(end) {
            return None;
        }
        let mut contents = vec![0; len as usize];
        file.seek(SeekFrom::Start(end - len)).and_then(|_| file.read_exact(&mut contents)).ok()?;
        let parts = (footer[1] == checksum(&contents)).then(|| codec::decode(&contents).ok())??;
        Some(Self { parts })
    }

    /// Returns the bytes that [`read`](Self::read) finds at the end of a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let contents = codec::encode(&self.parts);
        let footer = [(contents.len() as u64).to_le_bytes(), checksum(&contents), MAGIC];
        [&contents, footer.as_flattened()].concat()
    }

    fn append_to(&self, path: &Path) -> io::Result<()> {
        let mut file = File::options().append(true).open(path)?;
        file.write_all(&self.to_bytes())?;
        file.sync_all()
    }
}

fn checksum(contents: &Vec<u8>) -> [u8; 8] {
    HashTree::of(contents).root().0.to_le_bytes()
}

type Make<G> = Box<dyn Fn(&Frame<G>) -> Attachment + Send + Sync>;

/// Adds the window's attachment to each save of a session. Without a window it does nothing.
pub(crate) struct Attacher<G: Game>(Arc<OnceLock<Make<G>>>);

impl<G: Game> Attacher<G> {
    pub(crate) fn set(&self, make: Make<G>) {
        drop(self.0.set(make));
    }

    /// Adds the attachment to a save that has just been written to `path`. The match is safe by
    /// then, so a failure is only logged.
    pub(crate) fn attach(&self, save: &Save<G>, path: &Path) {
        if let Some(Err(error)) = self.0.get().map(|make| make(&save.frame).append_to(path)) {
            tracing::warn!("{}: it is saved without its picture and view: {error}", path.display());
        }
    }
}

impl<G: Game> Default for Attacher<G> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<G: Game> Clone for Attacher<G> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

#[cfg(test)]
mod tests {
    use phalanx_orchard::Orchard;

    use super::*;
    use crate::test_app::test_saves;

    #[test]
    fn a_save_loads_whatever_has_happened_to_its_attachment() {
        let folder = tempfile::tempdir().unwrap();
        let (path, save) = (folder.path().join("a.save"), test_saves("First").next().unwrap());
        save.write(&path).unwrap();
        let plain_len = std::fs::read(&path).unwrap().len();
        assert_eq!(Attachment::read(&path), None);
        let attachment = Attachment { parts: [("view".into(), vec![1, 2, 3])].into() };
        attachment.append_to(&path).unwrap();
        assert_eq!(Attachment::read(&path), Some(attachment));
        let whole = std::fs::read(&path).unwrap();
        for place in plain_len..whole.len() {
            let mut flipped = whole.clone();
            flipped[place] ^= 0x81;
            for damaged in [&flipped, &whole[..place]] {
                std::fs::write(&path, damaged).unwrap();
                assert_eq!(Attachment::read(&path), None, "byte {place}");
                assert_eq!(Save::read(&Orchard, &path).unwrap().frame.step(), save.frame.step());
            }
        }
    }
}
