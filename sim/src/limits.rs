//! The size limits of a match. Anything past a limit is refused, with an error that names the
//! limit.

use std::ops::RangeInclusive;

use phalanx_engine::Refusal;
use phalanx_engine::math::{Fx, Vec2};
pub use phalanx_spatial::clamp_point;

/// Ships in a match.
pub const MAX_SHIPS: u32 = 4_000_000;
/// Planets in a match.
pub const MAX_PLANETS: u32 = 10_000;
/// Wormholes in a match.
pub const MAX_WORMHOLES: u32 = 40_000;
/// Factions in a match.
pub const MAX_FACTIONS: u32 = 256;
/// Ship types in a match.
pub const MAX_SHIP_TYPES: u32 = 1024;
/// Upgrades in a match.
pub const MAX_UPGRADES: u32 = 1024;
/// Behaviours on one type of ship.
pub const MAX_BEHAVIOUR_SPECS: u32 = 32;
/// Tags on one type of ship.
pub const MAX_TAGS: u32 = 64;
/// Modifiers in a match.
pub const MAX_MODIFIERS: u32 = 1024;
/// Resources that mods add to a match.
pub const MAX_RESOURCES: u32 = 32;
/// Panels that the mods of a match declare.
pub const MAX_PANELS: u32 = 1024;
/// Rows in one panel.
pub const MAX_PANEL_ROWS: u32 = 32;
/// Panels, objectives, meters, markers and sounds that one faction shows at one time.
pub const MAX_WIDGETS: u32 = 256;
/// Bytes in one of those.
pub const MAX_WIDGET_BYTES: u32 = 4096;
/// Mods in a match.
pub const MAX_PACKS: u32 = 32;
/// Scripted kinds of faction and behaviours in a match.
pub const MAX_SCRIPTS: u32 = 128;
/// Scripted factions in a match. They share one budget, and each must be able to afford a command.
pub const MAX_SCRIPTED_FACTIONS: u32 = 32;
/// Bytes of all the mods in a match, which bounds the mod data that is sent to a joining player.
pub const MAX_MOD_BYTES: u32 = 2 << 20;
/// Images, sounds and translations in a match.
pub const MAX_ASSETS: u32 = 4096;
/// Bytes of one asset.
pub const MAX_ASSET_BYTES: u32 = 8 << 20;
/// Bytes of all the assets of a match, which bounds what a joining player downloads.
pub const MAX_MATCH_ASSET_BYTES: u32 = 256 << 20;
/// Bytes in an asset's name, which is its mod's name and its path.
pub const MAX_ASSET_NAME_BYTES: usize = 208;
/// Fields that one mod's scripts keep on ships.
pub const MAX_SHIP_FIELDS: u32 = 8;
/// Keys for one command of a script's.
pub const MAX_SCRIPT_KEYS: u32 = 16_384;
/// Operations that scripted hooks share on one tick. Death hooks have a second budget of the same
/// size, and so have factions' event hooks.
pub const HOOK_OPERATIONS: u64 = 150_000;
/// The operations that one call of a scripted ship hook or event hook may use.
pub const CALL_OPERATIONS: u64 = 5_000;
/// Calls that can wait for a later tick's operations, at one planet or for one faction. Past this
/// limit the newest are dropped, and the interpreter is told.
pub const MAX_WAITING_CALLS: u32 = 50_000;
/// Distinct combinations of type, upgrades, boosts and modifiers that ships have at one time. Past this limit,
/// a ship that would need a new combination gets its type's base stats.
pub const MAX_VARIANTS: u32 = 16_384;
/// Fleets in a match.
pub const MAX_FLEETS: u32 = 4096;
/// Orders in one ship's queue. The point that a patrol starts from counts as one.
pub const MAX_QUEUED_ORDERS: u32 = 32;
/// Building sites in one action.
pub const MAX_SITES: u32 = 64;
/// A planet's richness, in percent.
pub const MAX_RICHNESS: u16 = 10_000;
/// How far from a planet's centre anything may be, along either axis.
pub const MAX_COORDINATE: Fx = phalanx_spatial::MAX_COORDINATE;
/// The allowed range of a planet's radius. Wormholes lie well inside the smallest radius.
pub const PLANET_RADIUS: RangeInclusive<Fx> = Fx::int(2_400)..=MAX_COORDINATE;
/// Characters in a name.
pub const MAX_NAME_CHARS: usize = 64;
/// Characters in a description.
pub const MAX_TEXT_CHARS: usize = 400;

const _: () = assert!(MAX_SHIPS as usize <= phalanx_spatial::MAX_POINTS);

/// Refuses a name that is empty, too long, or holds a control character.
pub fn check_name(name: &str) -> Result<(), Refusal> {
    let problem = if name.trim().is_empty() {
        "a name cannot be empty".into()
    } else if name.chars().count() > MAX_NAME_CHARS {
        format!("a name is past the limit of {MAX_NAME_CHARS} characters")
    } else if name.chars().any(char::is_control) {
        format!("the name {name:?} holds a control character")
    } else {
        return Ok(());
    };
    Err(Refusal::invalid(problem))
}

/// `name` [without direction controls](strip_direction_controls), if that is a valid name.
pub(crate) fn clean_name(name: &str) -> Result<String, Refusal> {
    let name = strip_direction_controls(name);
    check_name(&name).map(|()| name)
}

/// Whether a character is one of Unicode's bidirectional controls. They cannot be seen, and they
/// change the order in which the text around them is shown.
fn is_direction_control(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` without any [direction control](is_direction_control).
pub(crate) fn strip_direction_controls(text: &str) -> String {
    text.replace(is_direction_control, "")
}

/// Refuses a description that is too long, or holds a control character.
pub fn check_text(text: &str) -> Result<(), Refusal> {
    if text.chars().count() > MAX_TEXT_CHARS || text.chars().any(char::is_control) {
        let limit = MAX_TEXT_CHARS;
        return Err(Refusal::invalid(format!(
            "a description is one line of at most {limit} characters"
        )));
    }
    Ok(())
}

/// Refuses a point that lies past [`MAX_COORDINATE`].
pub fn check_point(point: Vec2) -> Result<(), Refusal> {
    if clamp_point(point) == point {
        return Ok(());
    }
    let limit = MAX_COORDINATE;
    Err(Refusal::invalid(format!("it reaches past the limit of ±{limit} for coordinates")))
}

pub(crate) fn check_count(what: &str, count: u64, limit: u32) -> Result<(), Refusal> {
    if count <= u64::from(limit) {
        return Ok(());
    }
    Err(Refusal::over_limit(format!("{count} {what} is past the limit of {limit}")))
}
