//! Removing private data from a panic message before it goes into a report.

use std::net::{Ipv4Addr, Ipv6Addr};

/// A run of this many letters, digits and dashes is assumed to be a key or an invite code.
const MIN_SECRET_CHARS: usize = 32;

/// Cuts each line of a message at its first word that looks like a path, an IP address or a key.
/// The rest of the line goes too, because a path can hold spaces.
///
/// Use it for text that a report needs but that any code can write, such as a panic message. Other
/// free text should be left out of a report altogether.
///
/// ```
/// use phalanx_engine::files::redact;
///
/// assert_eq!(redact("cannot open /home/ada/my mod"), "cannot open [redacted]");
/// assert_eq!(redact("the index is 7"), "the index is 7");
/// ```
pub fn redact(message: &str) -> String {
    let lines = message.split('\n').map(|line| {
        let words = Vec::from_iter(line.split(' '));
        match words.iter().position(|word| looks_private(word)) {
            Some(first) => [&words[..first], &["[redacted]"]].concat().join(" "),
            None => line.to_owned(),
        }
    });
    Vec::from_iter(lines).join("\n")
}

fn looks_private(word: &str) -> bool {
    let runs = |also: &'static str| {
        word.split(move |it: char| !it.is_ascii_alphanumeric() && !also.contains(it))
    };
    let is_ipv6 = |run: &str| run.parse::<Ipv6Addr>().is_ok();
    word != "/" && word.contains(['/', '\\'])
        || runs(".").any(|run| run.trim_matches('.').parse::<Ipv4Addr>().is_ok())
        || runs(":").any(|run| is_ipv6(run) || is_ipv6(run.trim_matches(':')))
        || runs("-").any(|run| run.len() >= MIN_SECRET_CHARS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_addresses_and_keys_go_with_the_rest_of_their_line() {
        for private in [
            "/home/Ada Lovelace",
            r#""C:\\Users\\Ada Lovelace\\mod""#,
            "~/mods",
            "192.168.1.20:7425",
            "Udp(10.0.0.1).",
            "[fe80::1%3]:7425",
            "2001:db8::7:",
            "::1",
            &"ab12".repeat(16),
            &format!("invite{}", "-ab12c".repeat(10)),
        ] {
            let message = format!("no luck at {private} today\nleft: 3");
            assert_eq!(redact(&message), "no luck at [redacted]\nleft: 3", "{private}");
        }
    }

    #[test]
    fn an_ordinary_message_is_unchanged() {
        for message in [
            "called `Option::unwrap()` on a `None` value",
            "assertion `left == right` failed\n  left: 1.25\n right: a / b",
            "index out of bounds: the len is 3 but the index is 18446744073709551615",
        ] {
            assert_eq!(redact(message), message);
        }
    }
}
