//! The script functions that the game calls (hooks), and the operation limit of each.

/// A bit set of the phases in which a script can run.
pub(super) type Phases = u8;

pub(super) const CHECK: Phases = 1;
pub(super) const STAGE: Phases = 2;
pub(super) const COMMAND: Phases = 4;
pub(super) const PLAN: Phases = 8;
pub(super) const NOTIFY: Phases = 16;
pub(super) const SHIP: Phases = 32;

/// The phases that run on every peer and can change the world.
pub(super) const SYNCED: Phases = STAGE | COMMAND | SHIP;
pub(super) const FACTION: Phases = STAGE | COMMAND | PLAN | NOTIFY;
pub(super) const IN_PLAY: Phases = FACTION | SHIP;
pub(super) const ANYWHERE: Phases = IN_PLAY | CHECK;

/// The prefix of a function that implements a command. The command's name follows it.
pub(super) const COMMAND_PREFIX: &str = "do_";

/// The operations that all scripted factions share in each stage. This bounds a step's work however
/// many factions there are.
pub(super) const STAGE_POOL: u64 = 200_000;
pub(super) const STAGE_OPERATIONS: u64 = 50_000;
/// The operation limit of a command. The hook that asks for a command is charged this much, which
/// also bounds the number of commands in a turn.
pub(super) const COMMAND_OPERATIONS: u64 = 5_000;
pub(super) const FOUND_OPERATIONS: u64 = 200_000;
pub(super) const PLAN_OPERATIONS: u64 = 200_000;
pub(super) const SHIP_OPERATIONS: u64 = phalanx_sim::limits::CALL_OPERATIONS;
pub(super) const EVENT_OPERATIONS: u64 = 20_000;
pub(super) const NOTIFY_OPERATIONS: u64 = 10_000;
pub(super) const CHECK_OPERATIONS: u64 = 1_000;

pub(super) struct Hook {
    pub(super) name: &'static str,
    pub(super) parameters: &'static [&'static str],
    pub(super) phase: Phases,
    pub(super) operations: u64,
    pub(super) doc: &'static str,
}

pub(super) const fn hook(
    name: &'static str,
    parameters: &'static [&'static str],
    (phase, operations): (Phases, u64),
    doc: &'static str,
) -> Hook {
    Hook { name, parameters, phase, operations, doc }
}

const A_STAGE: (Phases, u64) = (STAGE, STAGE_OPERATIONS);
const AN_EVENT: (Phases, u64) = (STAGE, EVENT_OPERATIONS);
const A_SHIP: (Phases, u64) = (SHIP, SHIP_OPERATIONS);
const CHECKING: Hook = hook(
    "check",
    &[],
    (CHECK, CHECK_OPERATIONS),
    "Validates the settings. Use `throw \"why\"` to reject them.",
);

#[rustfmt::skip]
pub(super) const OF_FACTIONS: &[Hook] = &[
    CHECKING,
    hook("found", &[], (COMMAND, FOUND_OPERATIONS), "Sets up one of the scenario's factions, on step 0. It runs as a command that may create any number of entities. If it fails, the match does not start."),
    hook("stage1", &[], A_STAGE, "Runs once a game-second, on every peer. Its effects are applied once all factions have run this stage."),
    hook("stage2", &[], A_STAGE, "Runs after `stage1`, and sees the effects of every faction's `stage1`."),
    hook("stage3", &[], A_STAGE, "Runs after `stage2`, in the same way."),
    hook("do_NAME", &["argument"], (COMMAND, COMMAND_OPERATIONS), "Carries out the command `NAME`, on every peer. Its effects are applied at once, and are undone if it fails. When a player presses a button, the argument is a map of `player`, the button's `value`, and the `planet`, `point` and `ship` that they have picked."),
    hook("plan", &[], (PLAN, PLAN_OPERATIONS), "Runs only on the host, about twice a second. Its effects are sent as commands."),
    hook("notify", &["reader"], (NOTIFY, NOTIFY_OPERATIONS), "Produces the current notifications for the player of the faction `reader`."),
    hook("on_ship_destroyed", &["ship"], AN_EVENT, "Any ship has been destroyed. This and the hooks below are event hooks, which can do all that a stage can."),
    hook("on_ship_built", &["ship"], AN_EVENT, "A factory has launched a ship, or a building site has been finished."),
    hook("on_capture", &["planet", "from", "to"], AN_EVENT, "A planet's owner has changed. `from` or `to` may be `()`."),
    hook("on_research", &["faction", "upgrade"], AN_EVENT, "A faction has researched the upgrade of this name."),
    hook("on_defeat", &["faction"], AN_EVENT, "A faction is out of the match."),
    hook("on_join", &["faction"], AN_EVENT, "A player or a bot has taken the faction's seat, for the first time in the match."),
    hook("on_event", &["name", "argument"], AN_EVENT, "A script of any mod has called `emit`. The name starts with that mod's, as in \"trader.sold\"."),
];

#[rustfmt::skip]
pub(super) const OF_BEHAVIOURS: &[Hook] = &[
    CHECKING,
    hook("on_spawn", &["ship"], A_SHIP, "The ship has been created, or its construction has finished."),
    hook("on_hit", &["ship", "by", "damage"], A_SHIP, "The ship has been hit by a shot from the faction `by`."),
    hook("on_death", &["ship"], A_SHIP, "The ship has been destroyed, and is about to be removed."),
    hook("on_damage_dealt", &["ship", "victim", "damage"], A_SHIP, "One of the ship's shots has hit the ship `victim`."),
    hook("on_kill", &["ship", "victim"], A_SHIP, "The ship has destroyed the ship `victim`, with a shot or with one of its hooks."),
    hook("on_arrival", &["ship", "from"], A_SHIP, "The ship has come through a wormhole from the planet `from`."),
    hook("on_timer", &["ship"], A_SHIP, "The period that the ship's type sets with `every` has passed."),
    hook("on_trigger", &["ship", "aim"], A_SHIP, "The ship's owner has used the `ability`, aimed at the point `aim`."),
];

pub(super) fn of(is_behaviour: bool) -> &'static [Hook] {
    if is_behaviour { OF_BEHAVIOURS } else { OF_FACTIONS }
}

/// Returns the hook that a function with this name implements, if any.
pub(super) fn find(is_behaviour: bool, name: &str) -> Option<&'static Hook> {
    let name = if name.starts_with(COMMAND_PREFIX) { "do_NAME" } else { name };
    of(is_behaviour).iter().find(|hook| hook.name == name)
}

/// Describes a set of phases in words, for error messages and the API reference.
pub(super) fn describe(phases: Phases) -> String {
    let names = [
        (CHECK, "`check`"),
        (STAGE, "stages"),
        (COMMAND, "commands"),
        (PLAN, "`plan`"),
        (NOTIFY, "`notify`"),
        (SHIP, "ship hooks"),
    ];
    match phases {
        ANYWHERE => "any hook".into(),
        IN_PLAY => "any hook but `check`".into(),
        _ => Vec::from_iter(names.iter().filter(|it| it.0 & phases != 0).map(|it| it.1)).join(", "),
    }
}
