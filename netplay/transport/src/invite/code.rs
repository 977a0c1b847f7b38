//! The text form of an invite: its key, its relay and a checksum, in Crockford's base 32.

use std::fmt;
use std::str::FromStr;

use ring::digest::{SHA256, digest};

use super::relay_url::MAX_URL_BYTES;
use super::{Invite, RelayUrl};
use crate::ParseError;

const PREFIX: &str = "invite";
/// The alphabet omits `i`, `l` and `o`, which could be mistaken for digits.
const DIGITS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const GROUP_DIGITS: usize = 8;
const KEY_BYTES: usize = 32;
const CHECK_BYTES: usize = 3;
const MIN_DIGITS: usize = (KEY_BYTES + CHECK_BYTES) * 8 / 5;
const MAX_DIGITS: usize = MIN_DIGITS + MAX_URL_BYTES * 8 / 5;

impl Invite {
    /// Whether this text was meant as a code and not as a host's name, though it may be mistyped.
    pub fn looks_like_code(text: &str) -> bool {
        let bare = bare(text);
        let least = if bare.starts_with(PREFIX) { PREFIX.len() + GROUP_DIGITS } else { MIN_DIGITS };
        let is_address = bare.contains(['.', ':']);
        bare.len() >= least && !is_address || bare.len() >= MIN_DIGITS && bare.contains(PREFIX)
    }
}

impl fmt::Display for Invite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let relay = self.relay.as_ref().map_or("", RelayUrl::short);
        let content = [&self.key, relay.as_bytes()].concat();
        let mut code = PREFIX.to_owned();
        for group in seal(&content).chunks(GROUP_DIGITS) {
            code.push('-');
            code.extend(group.iter().map(|&digit| char::from(DIGITS[usize::from(digit)])));
        }
        f.pad(&code)
    }
}

impl FromStr for Invite {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let bad = |cause: &str| {
            ParseError(format!("that is not an invite code: {cause}; copy it again, whole"))
        };
        let bare = bare(text);
        // Any text before the prefix is the rest of the line that the code was copied from.
        let Some((_, written)) = bare.rsplit_once(PREFIX) else {
            return Err(bad(&format!("it does not start with \"{PREFIX}-\"")));
        };
        let read = |(place, character): (usize, char)| {
            let group = place / GROUP_DIGITS + 1;
            value(character).ok_or_else(|| bad(&format!("its group {group} has {character:?}")))
        };
        let digits: Vec<u8> = written.chars().enumerate().map(read).collect::<Result<_, _>>()?;
        match digits.len() {
            ..MIN_DIGITS => return Err(bad("it is cut short")),
            MIN_DIGITS..=MAX_DIGITS => {}
            _ => return Err(bad("it is too long")),
        }
        let mut content = regroup(&digits, 5, 8);
        content.truncate(digits.len() * 5 / 8 - CHECK_BYTES);
        let sound = content.split_first_chunk().filter(|_| seal(&content) == digits);
        let (&key, relay) = sound.ok_or_else(|| bad("a character is wrong, missing or extra"))?;
        let relay = (!relay.is_empty()).then(|| String::from_utf8_lossy(relay).parse());
        Ok(Self { key, relay: relay.transpose().map_err(|_| bad("it names no relay"))? })
    }
}

/// Converts the text to lower case, and strips the characters that chat, mail and word processors
/// add in and around it.
fn bare(text: &str) -> String {
    let is_filler = |character: char| {
        character.is_whitespace()
            || matches!(character, '-' | '>' | '\u{ad}' | '\u{2212}' | '\u{2060}' | '\u{feff}')
            || matches!(character, '\u{200b}'..='\u{2015}')
    };
    let kept: String = text.chars().filter(|&character| !is_filler(character)).collect();
    kept.trim_matches(|it| "\"'`*_<().,;!?‘’“”«»".contains(it)).to_lowercase()
}

fn value(character: char) -> Option<u8> {
    let meant = match character {
        'i' | 'l' => '1',
        'o' => '0',
        other => other,
    };
    (0..).zip(DIGITS).find(|&(_, &digit)| char::from(digit) == meant).map(|(value, _)| value)
}

/// Encodes some bytes and their checksum as base-32 digits.
fn seal(content: &[u8]) -> Vec<u8> {
    regroup(&[content, &digest(&SHA256, content).as_ref()[..CHECK_BYTES]].concat(), 8, 5)
}

/// Regroups numbers of `from` bits into numbers of `to` bits. The last is padded with zeros.
fn regroup(numbers: &[u8], from: usize, to: usize) -> Vec<u8> {
    let bit = |at: usize| numbers.get(at / from).map_or(0, |it| it >> (from - 1 - at % from) & 1);
    let number = |place: usize| (place * to..).take(to).fold(0, |all, at| all << 1 | bit(at));
    (0..(numbers.len() * from).div_ceil(to)).map(number).collect()
}
