//! Resolves the addresses that a user types.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};

use crate::host_port::split;
use crate::{Address, NetError};

/// The default port on every interface.
pub const DEFAULT_LISTEN: &str = ":7425";

/// The limit on the addresses that one name resolves to, or that one call tries.
pub(crate) const MAX_ADDRESSES: usize = 16;

/// Resolves `HOST` or `HOST:PORT` to the addresses at which to call it. It returns at least one.
pub fn resolve(text: &str) -> Result<Vec<Address>, NetError> {
    let (host, port) = split(text).map_err(|cause| bad(text, cause))?;
    if host.is_empty() {
        return Err(bad(text, "it names no host"));
    }
    if port == 0 {
        return Err(bad(text, "port 0 cannot be called"));
    }
    let callable = |address: SocketAddr| match address.ip() {
        // A host on every interface prints these addresses, and users paste them.
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => (Ipv4Addr::LOCALHOST, port).into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => (Ipv6Addr::LOCALHOST, port).into(),
        _ => address,
    };
    Ok(look_up(host, port)?.into_iter().map(callable).map(Address::Udp).collect())
}

/// Resolves `text` to the addresses on which to listen, best first. It returns at least one.
pub(crate) fn resolve_local(text: &str) -> Result<Vec<SocketAddr>, NetError> {
    match split(text).map_err(|cause| bad(text, cause))? {
        ("", port) => Ok(everywhere(port).into()),
        (host, port) => look_up(host, port),
    }
}

/// The wildcard addresses for a port: first the dual-stack one, and then IPv4 alone as a fallback.
pub(crate) fn everywhere(port: u16) -> [SocketAddr; 2] {
    [(Ipv6Addr::UNSPECIFIED, port).into(), (Ipv4Addr::UNSPECIFIED, port).into()]
}

/// A local address, with any free port, from which to reach `remote`. It is on loopback if `remote`
/// is.
pub(crate) fn local_for(remote: SocketAddr) -> SocketAddr {
    let ip: IpAddr = match (remote, remote.ip().is_loopback()) {
        (SocketAddr::V4(_), true) => Ipv4Addr::LOCALHOST.into(),
        (SocketAddr::V4(_), false) => Ipv4Addr::UNSPECIFIED.into(),
        (SocketAddr::V6(_), true) => Ipv6Addr::LOCALHOST.into(),
        (SocketAddr::V6(_), false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    (ip, 0).into()
}

/// Converts an IPv4-mapped IPv6 address to plain IPv4, and leaves any other unchanged.
pub(crate) fn canonical(address: SocketAddr) -> SocketAddr {
    match address.ip().to_canonical() {
        IpAddr::V4(ip) => (ip, address.port()).into(),
        IpAddr::V6(_) => address,
    }
}

/// Looks up the addresses of a host. It returns at least one.
fn look_up(host: &str, port: u16) -> Result<Vec<SocketAddr>, NetError> {
    let unknown = |cause| NetError::UnknownHost { name: host.to_owned(), cause };
    let found = (host, port).to_socket_addrs().map_err(unknown)?;
    let mut addresses: Vec<_> = found.take(MAX_ADDRESSES).map(canonical).collect();
    // IPv4 first, so that a host on `localhost` is also found at 127.0.0.1.
    addresses.sort();
    addresses.dedup();
    if addresses.is_empty() {
        return Err(unknown(io::Error::other("it has no address")));
    }
    Ok(addresses)
}

fn bad(text: &str, cause: &'static str) -> NetError {
    NetError::BadAddress { address: text.to_owned(), cause }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_can_be_called_is_resolved() {
        for text in ["127.0.0.1:0", ":4000", "127.0.0.1:http"] {
            assert!(matches!(resolve(text), Err(NetError::BadAddress { .. })), "{text}");
        }
        for text in ["0.0.0.0:9", "[::ffff:127.0.0.1]:9"] {
            assert_eq!(resolve(text).unwrap(), [Address::Udp(([127, 0, 0, 1], 9).into())]);
        }
    }
}
