//! The syntax of `HOST:PORT`.

use std::net::{Ipv4Addr, Ipv6Addr};

/// The UDP port of an address that names none.
pub(crate) const DEFAULT_PORT: u16 = 7425;

/// Splits an address into its host, which may be empty, and its port. An error says what is wrong.
pub(crate) fn split(text: &str) -> Result<(&str, u16), &'static str> {
    let is_ipv6 =
        |host: &str| host.split('%').next().is_some_and(|ip| ip.parse::<Ipv6Addr>().is_ok());
    let (host, port) = if is_ipv6(text) {
        (text, None)
    } else if let Some(bracketed) = text.strip_prefix('[') {
        match bracketed.split_once(']').filter(|(host, _)| is_ipv6(host)) {
            Some((host, "")) => (host, None),
            Some((host, rest)) => (host, Some(rest.strip_prefix(':').unwrap_or(""))),
            None => return Err("brackets must hold an IPv6 address"),
        }
    } else if text.is_empty() {
        return Err("it is empty");
    } else if text.bytes().all(|byte| byte.is_ascii_digit()) {
        ("", Some(text))
    } else {
        let (host, port) = text.split_once(':').map_or((text, None), |(h, p)| (h, Some(p)));
        if !host.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '-' | '_')) {
            return Err("a host name has only letters, digits, dots and dashes");
        }
        let numeric = !host.is_empty() && host.chars().all(|c| c.is_ascii_digit() || c == '.');
        if numeric && host.parse::<Ipv4Addr>().is_err() {
            return Err("an IPv4 address is four numbers from 0 to 255");
        }
        (host, port)
    };
    let port = port.map_or(Ok(DEFAULT_PORT), str::parse);
    Ok((host, port.map_err(|_| "the port must be a number from 0 to 65535")?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::DEFAULT_LISTEN;

    #[test]
    fn every_form_of_address_is_read() {
        for (text, host, port) in [
            ("127.0.0.1", "127.0.0.1", DEFAULT_PORT),
            ("127.0.0.1:0", "127.0.0.1", 0),
            ("::1", "::1", DEFAULT_PORT),
            ("[::1]", "::1", DEFAULT_PORT),
            ("[fe80::1%2]:9", "fe80::1%2", 9),
            ("localhost:80", "localhost", 80),
            ("4000", "", 4000),
            (DEFAULT_LISTEN, "", DEFAULT_PORT),
        ] {
            assert_eq!(split(text).unwrap(), (host, port));
        }
    }

    #[test]
    fn what_is_no_address_is_refused_without_a_look_up() {
        for text in ["", "a:", "a:65536", "a:b:c", "[::1", "[a]:1", "[::1]9", "a b", "1.2.3.256"] {
            assert!(split(text).is_err(), "{text:?}");
        }
    }
}
