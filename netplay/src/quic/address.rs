//! From what a user types to bound sockets.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use socket2::{Domain, Socket, Type};

use super::QuicError;

/// The UDP port of an address that names none.
pub const DEFAULT_PORT: u16 = 7425;

/// [`DEFAULT_PORT`] on every interface.
pub const DEFAULT_LISTEN: &str = ":7425";

/// The most addresses of one name that are tried.
const MAX_ADDRESSES: usize = 16;
/// Asked of the system, so that a burst from every peer at once is not lost in the socket.
const SOCKET_BUFFER_BYTES: usize = 2 << 20;

/// A socket on the first address of `text` that this machine has.
pub(super) fn bind_listener(text: &str) -> Result<UdpSocket, QuicError> {
    let candidates = match split(text)? {
        ("", port) => {
            vec![(Ipv6Addr::UNSPECIFIED, port).into(), (Ipv4Addr::UNSPECIFIED, port).into()]
        }
        (host, port) => resolve(host, port)?,
    };
    let mut bound = bind(candidates[0]);
    for &address in &candidates[1..] {
        // Not after a port in use: two hosts would answer to one name.
        if matches!(bound, Err(QuicError::Socket { .. })) {
            bound = bind(address);
        }
    }
    bound
}

/// For each address of `text` that this machine can call, a socket to call from. There is one
/// at least.
pub(super) fn bind_callers(text: &str) -> Result<Vec<(UdpSocket, SocketAddr)>, QuicError> {
    let (host, port) = split(text)?;
    if host.is_empty() {
        return Err(bad(text, "it names no host"));
    }
    if port == 0 {
        return Err(bad(text, "port 0 cannot be called"));
    }
    let (mut routes, mut failure) = (Vec::new(), None);
    for mut address in resolve(host, port)? {
        let (any, loopback): (IpAddr, IpAddr) = match address {
            SocketAddr::V4(_) => (Ipv4Addr::UNSPECIFIED.into(), Ipv4Addr::LOCALHOST.into()),
            SocketAddr::V6(_) => (Ipv6Addr::UNSPECIFIED.into(), Ipv6Addr::LOCALHOST.into()),
        };
        // A host on every interface prints this address, and users paste it.
        if address.ip() == any {
            address.set_ip(loopback);
        }
        match bind((if address.ip().is_loopback() { loopback } else { any }, 0).into()) {
            Ok(socket) => routes.push((socket, address)),
            Err(error) => failure = Some(error),
        }
    }
    failure.filter(|_| routes.is_empty()).map_or(Ok(routes), Err)
}

/// The host, which may be empty, and the port.
fn split(text: &str) -> Result<(&str, u16), QuicError> {
    let is_ipv6 =
        |host: &str| host.split('%').next().is_some_and(|ip| ip.parse::<Ipv6Addr>().is_ok());
    let (host, port) = if is_ipv6(text) {
        (text, None)
    } else if let Some(bracketed) = text.strip_prefix('[') {
        match bracketed.split_once(']').filter(|(host, _)| is_ipv6(host)) {
            Some((host, "")) => (host, None),
            Some((host, rest)) => (host, Some(rest.strip_prefix(':').unwrap_or(""))),
            None => return Err(bad(text, "brackets must hold an IPv6 address")),
        }
    } else if text.is_empty() {
        return Err(bad(text, "it is empty"));
    } else if text.bytes().all(|byte| byte.is_ascii_digit()) {
        ("", Some(text))
    } else {
        let (host, port) = text.split_once(':').map_or((text, None), |(h, p)| (h, Some(p)));
        if !host.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '-' | '_')) {
            return Err(bad(text, "a host name has only letters, digits, dots and dashes"));
        }
        let numeric = !host.is_empty() && host.chars().all(|c| c.is_ascii_digit() || c == '.');
        if numeric && host.parse::<Ipv4Addr>().is_err() {
            return Err(bad(text, "an IPv4 address is four numbers from 0 to 255"));
        }
        (host, port)
    };
    let port = port.map_or(Ok(DEFAULT_PORT), str::parse);
    Ok((host, port.map_err(|_| bad(text, "the port must be a number from 0 to 65535"))?))
}

/// The addresses of a host. There is one at least.
fn resolve(host: &str, port: u16) -> Result<Vec<SocketAddr>, QuicError> {
    let unknown = |cause| QuicError::UnknownHost { name: host.to_owned(), cause };
    let found = (host, port).to_socket_addrs().map_err(unknown)?;
    let mut addresses: Vec<_> = found.take(MAX_ADDRESSES).collect();
    // IPv4 first, so that a host on `localhost` is also found at 127.0.0.1.
    addresses.sort();
    addresses.dedup();
    if addresses.is_empty() {
        return Err(unknown(io::Error::other("it has no address")));
    }
    Ok(addresses)
}

fn bind(address: SocketAddr) -> Result<UdpSocket, QuicError> {
    let open = || {
        let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
        if address.is_ipv6() {
            socket.set_only_v6(false)?;
        }
        // A system that refuses leaves its own size, which works.
        let _ = socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES);
        socket.bind(&address.into())?;
        Ok(socket.into())
    };
    open().map_err(|cause: io::Error| match cause.kind() {
        io::ErrorKind::AddrInUse => QuicError::PortInUse(address),
        _ => QuicError::Socket { address, cause },
    })
}

fn bad(text: &str, cause: &'static str) -> QuicError {
    QuicError::BadAddress { address: text.to_owned(), cause }
}

#[cfg(test)]
mod tests {
    use super::*;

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
            assert!(matches!(split(text), Err(QuicError::BadAddress { .. })), "{text:?}");
        }
    }
}
