//! What is known of the types in the API without running a script, for the static checks and for
//! editors. A name that is missing here has no known type, and is not checked.

/// The type of a value. A type of game object has its name from the tables of properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    One(&'static str),
    List(&'static str),
    /// A text that names something, such as a `type` or an `upgrade`, by the name of a parameter
    /// that takes it.
    Name(&'static str),
}

use Sort::{List, Name, One};

impl Sort {
    /// The type of the items of a list or a group.
    pub(super) fn item(self) -> Option<&'static str> {
        match self {
            List(item) => Some(item),
            One("group") => Some("ship"),
            _ => None,
        }
    }

    /// The type of a parameter of a hook or a function.
    pub(super) fn of_parameter(function: &str, parameter: &str) -> Option<Self> {
        Some(match (function, parameter) {
            (_, "ship" | "victim") => One("ship"),
            (_, "faction" | "by" | "reader" | "audience") | ("on_capture", "from" | "to") => {
                One("faction")
            }
            (_, "planet") | ("on_arrival", "from") => One("planet"),
            (_, "fleet") => One("fleet"),
            (_, "point" | "aim") => One("point"),
            (_, "upgrade") => Name("upgrade"),
            _ => return None,
        })
    }

    /// The type of a function's result, given that of its first argument.
    pub(super) fn of_result(function: &str, first: Option<Self>) -> Option<Self> {
        Some(match function {
            "ships" | "spawn" | "ships_near" | "enemies_near" => One("group"),
            "attacker" | "struck" => One("ship"),
            "planets" | "route" | "safe_route" => List("planet"),
            "nearest" | "create_planet" | "planet" => One("planet"),
            "factions" | "players" => List("faction"),
            "attacker_faction" | "create_faction" | "faction" => One("faction"),
            "fleets" => List("fleet"),
            "point" | "polar" | "toward" | "random_point" | "gate" => One("point"),
            "ship_type" => One("ship type"),
            "stance" => Name("stance"),
            "first" | "pop" | "pick" | "host_pick" | "min_by" | "max_by" => One(first?.item()?),
            "sort_by" => List(first?.item()?),
            "take" => first?,
            _ => return None,
        })
    }

    /// The type of a property of a game object.
    pub(super) fn of_property(owner: &str, property: &str) -> Option<Self> {
        Some(match (owner, property) {
            (_, "owner" | "faction") => One("faction"),
            (_, "planet" | "home") => One("planet"),
            (_, "neighbours") => List("planet"),
            (_, "position") => One("point"),
            (_, "station" | "target" | "flagship") => One("ship"),
            (_, "fleet") => One("fleet"),
            (_, "ships") => One("group"),
            ("ship", "type") | ("ship type", "name") => Name("type"),
            _ => return None,
        })
    }
}
