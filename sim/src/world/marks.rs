//! The names of marks: values that only a few ships have. Marks are stored in run-time columns, so
//! they cost nothing at a planet where no ship has one. A mark is zero for a ship without it.

/// The key of its fleet.
pub(crate) const FLEET: &str = "fleet";
/// The id of the plan that it follows.
pub(crate) const PLAN: &str = "plan";
/// Its [`Progress`](super::Progress) through that plan.
pub(crate) const LEG: &str = "leg";
/// Its place in that plan's formation.
pub(crate) const PLACE: &str = "place";
/// The seconds until it is built.
pub(crate) const BUILDING: &str = "building";
/// The work that a factory has done toward its next ships, in metal.
pub(crate) const WORK: &str = "work";
/// Starts the name of the ticks until one source's boost wears off.
pub(crate) const BOOST_TIMER: &str = "boosted";
/// Starts the name of what one source's boost adds to one stat.
pub(crate) const BOOST_SHARE: &str = "boost:";
/// Starts the name of the ticks until a modifier wears off.
pub(crate) const MODIFIER_TIMER: &str = "modified:";
/// The tick until which its cloak is down.
pub(crate) const REVEALED: &str = "revealed:until";

/// The tick from which it can use this ability again.
pub(crate) fn ready(ability: &str) -> String {
    format!("ready:{ability}")
}

pub(crate) fn is_cooldown(name: &str) -> bool {
    name.starts_with("ready:")
}

pub(crate) fn is_boost_timer(name: &str) -> bool {
    name.split(':').next() == Some(BOOST_TIMER)
}

/// Whether the simulation keeps a column of this name for itself.
pub(crate) fn is_reserved(name: &str) -> bool {
    [FLEET, PLAN, LEG, PLACE, BUILDING, WORK, REVEALED].contains(&name)
        || is_cooldown(name)
        || is_boost_timer(name)
        || [BOOST_SHARE, MODIFIER_TIMER].iter().any(|it| name.starts_with(it))
}

/// Converts a tick to a column value, which is wide enough for six years of play.
pub(crate) fn of_tick(tick: u64) -> i32 {
    tick.try_into().unwrap_or(i32::MAX)
}
