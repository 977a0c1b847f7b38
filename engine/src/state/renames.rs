//! Bringing the field names of a stored schema up to date.

use super::{DecodeError, Decoded, Schema, State};

/// The name that a dropped field is given. No field can have it, so a migration skips it.
const DROPPED: &str = "";

/// Renames the fields in a stored schema of `T` to their current names, so that
/// [`migrate`](super::migrate) can carry every value over.
///
/// It fails if a stored field matches no current field and is not declared as dropped, because its
/// value would be silently lost.
pub fn upgrade_schema<T: State>(stored: &Schema) -> Decoded<Schema> {
    let mut upgraded = stored.clone();
    T::upgrade_names(&mut upgraded);
    check_claimed(&upgraded, &T::schema())?;
    Ok(upgraded)
}

fn check_claimed(stored: &Schema, today: &Schema) -> Decoded<()> {
    match (stored, today) {
        (Schema::Option(stored), Schema::Option(today))
        | (Schema::List(stored), Schema::List(today)) => check_claimed(stored, today),
        (Schema::Map(stored_key, stored), Schema::Map(key, today)) => {
            check_claimed(stored_key, key).and_then(|()| check_claimed(stored, today))
        }
        (Schema::Record(stored), Schema::Record(today))
        | (Schema::Table(stored), Schema::Table(today)) => {
            stored.iter().filter(|(name, _)| name != DROPPED).try_for_each(|(name, stored)| {
                let (_, today) =
                    today.iter().find(|(own, _)| own == name).ok_or_else(|| unclaimed(name))?;
                check_claimed(stored, today).map_err(|error| error.within(name))
            })
        }
        (Schema::Enum(stored), Schema::Enum(today)) => {
            stored.iter().try_for_each(|(name, stored)| {
                // A removed variant is an error only if a stored value uses it.
                let (Some(stored), Some((_, today))) =
                    (stored, today.iter().find(|(own, _)| own == name))
                else {
                    return Ok(());
                };
                let no_fields = Schema::Record(Vec::new());
                check_claimed(stored, today.as_ref().unwrap_or(&no_fields))
                    .map_err(|error| error.within(name))
            })
        }
        // The migration itself reports any change of type.
        _ => Ok(()),
    }
}

fn unclaimed(name: &str) -> DecodeError {
    DecodeError::new(format!(
        "the stored field {name:?} no longer exists; the game must declare it as an alias or as dropped"
    ))
}

/// What the derives call.
#[doc(hidden)]
impl Schema {
    /// Gives a stored field that has one of the `aliases` its new name, and upgrades its own
    /// fields.
    pub fn upgrade_field(&mut self, name: &str, aliases: &[&str], upgrade: fn(&mut Self)) {
        // A file that has the new name may use an old one for another field.
        let stored_name = [name]
            .into_iter()
            .chain(aliases.iter().copied())
            .find(|it| self.field_mut(it).is_some());
        if let Some((own, field)) = stored_name.and_then(|it| self.field_mut(it)) {
            name.clone_into(own);
            upgrade(field);
        }
    }

    pub fn drop_field(&mut self, name: &str) {
        if let Some((own, _)) = self.field_mut(name) {
            DROPPED.clone_into(own);
        }
    }

    /// Upgrades the items of a list or an option, or the values of a map.
    pub fn upgrade_items(&mut self, upgrade: fn(&mut Self)) {
        if let Self::Option(item) | Self::List(item) | Self::Map(_, item) = self {
            upgrade(item);
        }
    }

    pub fn payload_mut(&mut self, variant: &str) -> Option<&mut Self> {
        let Self::Enum(variants) = self else { return None };
        variants.iter_mut().find(|(name, _)| name == variant)?.1.as_mut()
    }

    fn field_mut(&mut self, name: &str) -> Option<&mut (String, Self)> {
        let (Self::Record(fields) | Self::Table(fields)) = self else { return None };
        fields.iter_mut().find(|(own, _)| own == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::State;
    use crate::state::{Dynamic, migrate};

    #[derive(State, Clone)]
    struct OldShip {
        quarry: u32,
        morale: u8,
    }

    #[derive(State, Clone)]
    enum OldOrder {
        Escort { ships: Vec<OldShip> },
    }

    #[derive(State, Clone, Debug, PartialEq)]
    #[state(dropped = "morale")]
    struct Ship {
        #[state(alias = "quarry")]
        target: u32,
    }

    #[derive(State, Clone, Debug, PartialEq)]
    enum Order {
        Escort {
            #[state(alias = "ships")]
            convoy: Vec<Ship>,
        },
    }

    #[test]
    fn a_renamed_field_keeps_its_value_at_any_depth() {
        let old =
            Some(OldOrder::Escort { ships: vec![OldShip { quarry: 7, morale: 3 }] }).to_bytes();
        let stored = upgrade_schema::<Option<Order>>(&Option::<OldOrder>::schema()).unwrap();
        let bytes = migrate(&old, &stored, &Option::<Order>::schema()).unwrap();
        assert_eq!(
            Option::from_bytes(&bytes),
            Ok(Some(Order::Escort { convoy: vec![Ship { target: 7 }] }))
        );
    }

    #[test]
    fn a_renamed_field_keeps_its_value_inside_a_dynamic() {
        let stored = Dynamic::of(&OldShip { quarry: 7, morale: 3 });
        assert_eq!(stored.get(), Ok(Ship { target: 7 }));
    }

    #[test]
    fn a_stored_field_that_nothing_claims_is_an_error_that_names_it() {
        #[derive(State, Clone)]
        struct Forgetful {
            target: u32,
            morale: u8,
        }
        let error = upgrade_schema::<Vec<Forgetful>>(&Vec::<OldShip>::schema()).unwrap_err();
        assert!(error.to_string().contains("\"quarry\" no longer exists"), "{error}");
    }
}
