//! Telling a caller on a private network from one on the internet.

use std::net::{IpAddr, Ipv6Addr};

use if_addrs::IfAddr;

use crate::{Address, Contact};

impl Contact {
    /// Whether the other end is on this machine or on a private network: loopback, the ranges of
    /// RFC 1918, 100.64.0.0/10 (which VPNs such as Tailscale use), link-local and unique local
    /// addresses, or an IPv6 network that this machine is on.
    pub fn is_private(&self) -> bool {
        self.is_on_link || self.address.udp().is_some_and(|it| is_private(it.ip().to_canonical()))
    }

    /// Notes whether the other end is on one of this machine's IPv6 networks. A home network has
    /// public IPv6 addresses, so only the system can say.
    pub(crate) fn look_up_link(&mut self) {
        if let Address::Udp(address) = self.address
            && let IpAddr::V6(ip) = address.ip()
        {
            let mut interfaces = if_addrs::get_if_addrs().into_iter().flatten();
            self.is_on_link = interfaces.any(|interface| match interface.addr {
                IfAddr::V6(own) => shares_prefix(ip, own.ip, own.netmask),
                IfAddr::V4(_) => false,
            });
        }
    }
}

fn is_private(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => {
            let is_shared_space = matches!(ip.octets(), [100, 64..128, ..]);
            ip.is_loopback() || ip.is_private() || ip.is_link_local() || is_shared_space
        }
        IpAddr::V6(ip) => ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local(),
    }
}

/// Whether two addresses are on the same network. An interface that reports no mask must not match
/// the whole internet.
fn shares_prefix(ip: Ipv6Addr, own: Ipv6Addr, mask: Ipv6Addr) -> bool {
    !mask.is_unspecified() && ip & mask == own & mask
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_private_ranges_end_where_their_standards_say() {
        let is_private = |ip: &str| {
            let address = Address::Udp((ip.parse::<IpAddr>().unwrap(), 1).into());
            Contact::new(address, 1, [0; 32]).is_private()
        };
        let private = "127.9.9.9 10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 169.254.0.9 \
                       100.64.0.0 100.127.255.255 ::1 fd00::1 fe80::1 ::ffff:10.0.0.1";
        let public = "172.15.255.255 172.32.0.0 100.63.255.255 100.128.0.0 192.0.2.1 \
                      2001:db8::1 ::ffff:192.0.2.1 64:ff9b::a00:1";
        private.split_whitespace().for_each(|ip| assert!(is_private(ip), "{ip}"));
        public.split_whitespace().for_each(|ip| assert!(!is_private(ip), "{ip}"));
    }

    #[test]
    fn an_address_is_on_a_link_if_it_has_its_prefix() {
        let shares = |ip: &str, mask: &str| {
            let [ip, own, mask] = [ip, "2001:db8:1::1", mask].map(|it| it.parse().unwrap());
            shares_prefix(ip, own, mask)
        };
        assert!(shares("2001:db8:1::9", "ffff:ffff:ffff:ffff::"));
        assert!(!shares("2001:db8:2::9", "ffff:ffff:ffff:ffff::"));
        assert!(!shares("2001:db8:2::9", "::"));
    }
}
