//! The local user's identity towards other peers: a secret key in the data folder, and a name.

use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;

use phalanx_engine::files::atomic;
use phalanx_netplay::{Identity, MAX_NAME_CHARS, normalize_name};

use crate::error::Error;
use crate::storage::home;
use crate::terminal;

const SECRET: &str = "identity.key";
const NAME_LOCKS: &str = "names";

/// Loads the user's identity, which is created on first use. If the data folder cannot be written,
/// the identity lasts only for this process.
pub(crate) fn load() -> Result<Identity, Error> {
    secret().map(|secret| Identity::from_secret(&secret))
}

/// Loads or creates the secret from which the identity is derived.
pub(crate) fn secret() -> Result<[u8; 32], Error> {
    let (path, fresh) = (home::folder().join(SECRET), Identity::new_secret());
    let shown = path.display();
    match read_or_create(&path, &fresh) {
        Ok(bytes) => {
            let why = "it should hold 64 hexadecimal digits; restore it, or remove it to get a new \
                       identity";
            let secret = hex::FromHex::from_hex(phalanx_text::decode(&bytes).trim());
            secret.map_err(|_| Error::bad_file(&path, why))
        }
        Err(error) => {
            terminal::note(format_args!(
                "{shown}: {error}; you will have another identity next time"
            ));
            Ok(fresh)
        }
    }
}

/// If two processes start at once, one of them creates the file and both read it.
fn read_or_create(path: &Path, secret: &[u8; 32]) -> io::Result<Vec<u8>> {
    if !path.exists() {
        atomic::create_folder(&home::folder())?;
        // A temporary file can be read only by its owner, as a secret requires.
        let mut draft = tempfile::NamedTempFile::new_in(home::folder())?;
        writeln!(draft, "{}", hex::encode(secret))?;
        draft.as_file().sync_all()?;
        if let Err(failed) = draft.persist_noclobber(path) {
            fs::metadata(path).map_err(|_| failed.error)?;
        }
        atomic::sync_folder_of(path)?;
    }
    fs::read(path)
}

/// A player name that no other running process with this data folder uses. Two processes with the
/// same name and key would count as one player, and take the seat from each other.
pub(crate) struct OwnName {
    pub(crate) name: String,
    _lock: Option<File>,
}

impl OwnName {
    /// Locks the name `wanted`, or else the first free one of `wanted 2`, `wanted 3` and so on.
    pub(crate) fn take(wanted: &str) -> Self {
        let stem: String = wanted.chars().take(MAX_NAME_CHARS - 4).collect();
        let numbered = (2..1000).map(|number| format!("{stem} {number}"));
        for name in [wanted.to_owned()].into_iter().chain(numbered) {
            match lock(&name) {
                Ok(file) => return Self { name, _lock: Some(file) },
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(_)) => break,
            }
        }
        Self { name: wanted.into(), _lock: None }
    }
}

fn lock(name: &str) -> Result<File, TryLockError> {
    let (folder, mut hasher) = (home::folder().join(NAME_LOCKS), DefaultHasher::new());
    normalize_name(name).hash(&mut hasher);
    let create = |()| File::create(folder.join(format!("{:016x}.lock", hasher.finish())));
    let file = fs::create_dir_all(&folder).and_then(create).map_err(TryLockError::Error)?;
    file.try_lock().map(|()| file)
}
