//! Charges each use of a variable for what it really copies.
//!
//! Rhai copies a variable that is used as a value, but indexes it, assigns to it and calls a method
//! on it in place. Its callback for a variable does not say which of these is about to happen. So
//! the [`Sites`] of a script say it for each variable in the syntax tree, and the callback finds its
//! site by the address of the name that it is given, which is a different string for each node.

mod focus;
mod index;
mod sites;
mod texts;

pub(super) use focus::Focus;
use rhai::{Dynamic, Scope};
pub(super) use sites::Sites;

use self::sites::{Site, Usage};
use super::meter::{ErrorMessage, charge};
use super::store::Store;
use super::weight::charge_for;

/// What a hook's call remembers of the expression that it is evaluating.
#[derive(Default)]
pub(super) struct Access {
    /// The last value of a variable or of a native function, if it could be an index.
    last_key: Option<Dynamic>,
    /// The part of a store's field that the current chain uses.
    pub(super) focus: Option<Focus>,
    /// Whether the last function only read its first argument. Rhai writes the argument of every
    /// function that works in place back to the property that it came from.
    pub(super) is_unchanged: bool,
}

impl Access {
    /// Notes the value that an expression has just produced.
    pub(super) fn note(&mut self, value: &Dynamic) {
        self.last_key = (value.is_int() || value.is_string()).then(|| value.clone());
    }

    /// Is called just before Rhai looks up a local variable.
    pub(super) fn local(
        &mut self,
        site: Option<&Site>,
        value: &Dynamic,
        scope: &Scope<'_>,
    ) -> Result<(), ErrorMessage> {
        let last_key = std::mem::take(self).last_key;
        // Rhai copies a constant before it passes it to a function.
        let Some(site) = site.filter(|_| !value.is_read_only()) else { return charge_for(value) };
        let needed = match site.usage {
            Usage::InPlace(_) | Usage::Assign { checked_links: None } => return Ok(()),
            Usage::Assign { checked_links: Some(count) } => &site.path[..count],
            Usage::Read => &site.path[..],
        };
        let mut keys = needed.iter().map(|index| index.evaluate(scope, last_key.as_ref()));
        self.follow(value, &mut keys, site.usage == Usage::Read)
    }

    /// Follows `keys` into `value`. Where a key is not known, all that is left is charged for.
    fn follow(
        &mut self,
        value: &Dynamic,
        keys: &mut dyn Iterator<Item = Option<Dynamic>>,
        is_copied: bool,
    ) -> Result<(), ErrorMessage> {
        let Some(key) = keys.next() else {
            self.note(value);
            // Changing a text copies it.
            return if is_copied || value.is_string() { charge_for(value) } else { Ok(()) };
        };
        let key = key.unwrap_or_default();
        if let (Ok(list), Ok(place)) = (value.as_array_ref(), key.as_int())
            && let Some(place) = index::place_in(list.len(), place)
        {
            self.follow(&list[place], keys, is_copied)
        } else if let (Ok(map), Ok(key)) = (value.as_map_ref(), key.as_immutable_string_ref()) {
            charge(key.len() / 32)?;
            map.get(key.as_str()).map_or(Ok(()), |item| self.follow(item, keys, is_copied))
        } else {
            charge_for(value)
        }
    }

    /// Is called just before Rhai looks up a constant, a store or `me`.
    pub(super) fn global(&mut self, site: Option<&Site>, name: &str, scope: &Scope<'_>) {
        let last_key = std::mem::take(self).last_key;
        if let (Some(site), Some(store)) = (site, Store::named(name)) {
            let keys = site.path.iter().map(|index| index.evaluate(scope, last_key.as_ref()));
            self.focus = Focus::new(store, keys, site.usage);
        }
    }
}
