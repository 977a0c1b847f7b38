//! Who is banned from a host, and who may lift each ban.

use std::net::IpAddr;

use phalanx_engine::Refusal;

use crate::names::look_alike;
use crate::text::printable;
use crate::{Ban, PublicKey};

/// The most bans that a host makes room for.
const MAX_BANS: usize = 256;

/// A host's bans, oldest first.
#[derive(Default)]
pub(crate) struct BanList(Vec<Ban>);

impl BanList {
    /// Adds the bans that the list does not already cover.
    pub(crate) fn extend(&mut self, bans: impl IntoIterator<Item = Ban>) {
        for ban in bans {
            let implies_it = |own: &Ban| {
                own.key == ban.key
                    && own.is_by_operator >= ban.is_by_operator
                    && ban.network.is_none_or(|network| own.network == Some(network))
            };
            if !self.0.iter().any(implies_it) {
                self.0.push(ban);
            }
        }
    }

    pub(crate) fn covers(&self, key: PublicKey, network: Option<IpAddr>) -> bool {
        self.0.iter().any(|ban| ban.key == key || network.is_some() && ban.network == network)
    }

    /// Adds a ban. If the list is full, the oldest ban that a leader made is lifted and returned.
    pub(crate) fn add(&mut self, ban: Ban) -> Result<Option<Ban>, Refusal> {
        let mut lifted = None;
        if self.0.len() >= MAX_BANS {
            let oldest = self.0.iter().position(|ban| !ban.is_by_operator).ok_or_else(|| {
                Refusal::new(format!("the host has its limit of {MAX_BANS} bans; lift one first"))
            })?;
            lifted = Some(self.0.remove(oldest));
        }
        self.0.push(ban);
        Ok(lifted)
    }

    /// Lifts and returns the bans with this name. If there are none, it lifts the bans whose name
    /// looks like it.
    pub(crate) fn lift(&mut self, name: &str, is_operator: bool) -> Result<Vec<Ban>, Refusal> {
        let is_exact = self.0.iter().any(|ban| ban.name == name);
        let is_meant = |ban: &Ban| {
            !ban.name.is_empty()
                && if is_exact { ban.name == name } else { look_alike(&ban.name, name) }
        };
        let may_lift = |ban: &mut Ban| is_meant(ban) && (is_operator || !ban.is_by_operator);
        let lifted: Vec<_> = self.0.extract_if(.., may_lift).collect();
        if !lifted.is_empty() {
            return Ok(lifted);
        }
        Err(Refusal::new(match self.0.iter().any(is_meant) {
            true => "the host's operator made that ban, and only they can lift it".into(),
            false => format!("nobody called {} is banned", printable(name)),
        }))
    }

    /// What a successor needs to keep the same keys out. It learns no addresses, and the operator's
    /// bans lose their names, so that it cannot lift them.
    pub(crate) fn for_successor(&self) -> Vec<Ban> {
        let shared = |ban: &Ban| {
            let name = if ban.is_by_operator { String::new() } else { ban.name.clone() };
            Ban { name, network: None, ..*ban }
        };
        self.0.iter().map(shared).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ban(name: &str, number: u16, is_by_operator: bool) -> Ban {
        Ban::new(name.into(), format!("{number:064x}").parse().unwrap(), None, is_by_operator)
    }

    #[test]
    fn a_leader_cannot_lift_the_operators_ban_by_its_name_or_by_filling_the_list() {
        let (mut list, eve) = (BanList::default(), ban("Eve", 0, true));
        list.extend([ban("Eve", 0, false), eve.clone()]);
        assert_eq!(list.lift("Eve", false), Ok(vec![ban("Eve", 0, false)]));
        assert!(list.lift("eve", false).unwrap_err().to_string().contains("only they can"));
        (1..600).for_each(|number| drop(list.add(ban("Fay", number, false)).unwrap()));
        assert!(list.covers(eve.key, None) && list.0.len() == MAX_BANS);

        let mut successor = BanList::default();
        successor.extend(list.for_successor());
        assert!(successor.lift("Eve", true).is_err() && successor.lift("", true).is_err());
        assert!(successor.covers(eve.key, None));
        assert_eq!(list.lift("eve", true), Ok(vec![eve]));
    }
}
