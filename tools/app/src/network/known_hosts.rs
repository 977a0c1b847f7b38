//! The key that each host had when it was first joined.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use phalanx_netplay::PublicKey;
use phalanx_netplay::transport::Address;

use crate::error::Error;
use crate::storage::home;

/// The file of known hosts. Each line is an address and a key. If an address has several lines, the
/// last one counts.
pub(crate) fn path() -> PathBuf {
    home::folder().join("known_hosts.txt")
}

/// The entry for one host, under the name or the address that the user gave for it.
pub(crate) struct KnownHost {
    address: String,
    pub(crate) key: Option<PublicKey>,
}

impl KnownHost {
    /// Finds a host's entry. `typed` is what the user wrote, and `resolved` holds its addresses.
    pub(crate) fn look_up(typed: &str, resolved: &[Address]) -> Result<Self, Error> {
        let address = match (typed.split(':').next(), resolved.first()) {
            // A host with a DNS name is stored under that name, because its address may change.
            (Some(name), Some(Address::Udp(first))) if is_a_name(typed) => {
                format!("{}:{}", name.to_lowercase(), first.port())
            }
            (_, first) => first.map(Address::to_string).unwrap_or_default(),
        };
        let bytes = read(&path()).map_err(|error| {
            Error::BadInput(format!(
                "{}: it cannot be read, so the host's key cannot be checked: {error}. Make it \
                 readable, or remove it to trust each host anew",
                path().display()
            ))
        })?;
        let key = find(&bytes, &address).map_err(|line| {
            let path = path();
            Error::BadInput(format!(
                "{}:{line}: a line should be an address and 64 hexadecimal digits; correct it or \
                 remove it",
                path.display()
            ))
        })?;
        Ok(Self { address, key })
    }

    /// Stores the key that the host has presented. Returns true if it was new and has been stored.
    pub(crate) fn pin(&self, key: PublicKey) -> bool {
        let append = || -> io::Result<()> {
            fs::create_dir_all(home::folder())?;
            let lacks_newline =
                fs::read(path()).is_ok_and(|old| old.last().is_some_and(|&it| it != b'\n'));
            let line = format!("{}{} {key}\n", if lacks_newline { "\n" } else { "" }, self.address);
            File::options().create(true).append(true).open(path())?.write_all(line.as_bytes())
        };
        let warn =
            |error: &_| tracing::warn!("the host's key is not kept: {}: {error}", path().display());
        self.key != Some(key) && append().inspect_err(warn).is_ok()
    }
}

/// Only a file that does not exist counts as empty. A link to a missing file does exist.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    match path.symlink_metadata().map_err(|error| error.kind()) {
        Err(io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(Vec::new()),
        _ => fs::read(path),
    }
}

fn is_a_name(typed: &str) -> bool {
    typed.matches(':').count() <= 1 && typed.chars().any(char::is_alphabetic)
}

/// Returns the key for an address, or the number of the first invalid line. Skipping such a line
/// could silently drop a host's key.
fn find(bytes: &[u8], address: &str) -> Result<Option<PublicKey>, usize> {
    let mut found = None;
    for (number, line) in (1_usize..).zip(phalanx_text::decode(bytes).lines()) {
        match line.split('#').next().unwrap_or_default().split_whitespace().collect::<Vec<_>>()[..]
        {
            [] => {}
            [known, key] => {
                let key = key.parse().map_err(|_| number)?;
                found = if known.eq_ignore_ascii_case(address) { Some(key) } else { found };
            }
            _ => return Err(number),
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_was_edited_by_hand_reads_like_a_clean_one_or_names_its_line() {
        let [old, new] = ["1f", "AB"].map(|digits| digits.repeat(32));
        let text =
            format!("\u{feff}Moon:7425 {old}\r\n\r\n# mine\r\n moon:7425\t{new} # since May");
        assert_eq!(find(text.as_bytes(), "moon:7425"), Ok(new.parse().ok()));
        assert_eq!(find(text.as_bytes(), "moon:1"), Ok(None));
        assert_eq!(find(format!("{text}\nsun:1 abc").as_bytes(), "moon:7425"), Err(5));
    }
}
