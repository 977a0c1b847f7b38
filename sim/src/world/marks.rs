//! The names of marks: values that only a few ships have. Marks are stored in run-time columns, so
//! they cost nothing at a planet where no ship has one. A mark is zero for a ship without it.

/// The key of its fleet.
pub(crate) const FLEET: &str = "fleet";
/// The id of the plan that it follows.
pub(crate) const PLAN: &str = "plan";
/// How many of that plan's orders it has begun.
pub(crate) const LEG: &str = "leg";
/// Its place in that plan's formation.
pub(crate) const PLACE: &str = "place";
/// The seconds until it is built.
pub(crate) const BUILDING: &str = "building";
/// The work that a factory has done toward its next ships, in metal.
pub(crate) const WORK: &str = "work";
/// The ticks until its boost wears off.
pub(crate) const BOOSTED: &str = "boosted";

/// The tick from which it can use this ability again.
pub(crate) fn ready(ability: &str) -> String {
    format!("ready:{ability}")
}

pub(crate) fn is_cooldown(name: &str) -> bool {
    name.starts_with("ready:")
}

/// Whether the simulation keeps a column of this name for itself.
pub(crate) fn is_reserved(name: &str) -> bool {
    [FLEET, PLAN, LEG, PLACE, BUILDING, WORK, BOOSTED].contains(&name) || is_cooldown(name)
}

/// Converts a tick to a column value, which is wide enough for six years of play.
pub(crate) fn of_tick(tick: u64) -> i32 {
    tick.try_into().unwrap_or(i32::MAX)
}
