//! Script functions that send the script's own commands, lead fireteams and notify players.

use std::sync::Arc;

use phalanx_engine::state::Dynamic as Held;
use phalanx_factions::fireteams::{Doctrine, Phase};
use phalanx_sim::limits::{check_name, check_text};
use phalanx_sim::{Command, Notification, PlanetKey, TICKS_PER_SECOND};

use super::function::{Function, function, message_of};
use crate::script::args::{Args, Outcome, ToScript, give};
use crate::script::call::Instruction;
use crate::script::call::{Call, ScriptEffect};
use crate::script::convert::pack;
use crate::script::hooks::{COMMAND_OPERATIONS, NOTIFY, PLAN, STAGE};
use crate::script::meter::charge;
use crate::script::thing::Ship;

/// The size limit for a command's argument, including its schema.
const MAX_ARGUMENT_BYTES: usize = 4096;

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("request(command, argument?)", STAGE, "Asks for `do_NAME(argument)`. It runs once, in the next turn, however many peers asked. The argument is any value of up to 4 KiB, in which each list holds items of one type.", own_command),
    function("issue(command, argument?)", PLAN, "Like `request`, but from a planner. It runs about 0.4 s later, or not at all if the planners have used up their byte budget.", own_command),
    function("lead_fireteams(post, objectives, doctrine?)", PLAN, "Leads all mobile ships of `me`. They gather at the planet `post`, and strike at the nearest of `objectives` that has enemies, once strong enough. The doctrine has percentages of the enemy's strength: `odds` to strike (150), `retreat` to flee (50), and `most` to send (400).", lead_fireteams),
    function("fireteams()", PLAN, "A list of the teams, each a map of `planet`, `ships`, and `phase`: \"gathering\", \"staging\", \"striking\" or \"retreating\".", fireteams),
    function("tell(topic, text, options?)", NOTIFY, "Shows the reader a notification, for as long as each call of `notify` repeats it. The options are `planet` (which a click on it shows) and `due` (the game-second that it counts down to).", tell),
];

fn own_command(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    // The charge covers copying the world before the command runs, which lets it be undone.
    charge(COMMAND_OPERATIONS + 4 * call.world()?.planets().len() as u64)?;
    let (name, argument) = (args.get::<String>(0)?, pack(&args.get(1)?)?);
    check_name(&name).map_err(message_of)?;
    if argument.size() > MAX_ARGUMENT_BYTES {
        return Err(format!("the argument is past the limit of {MAX_ARGUMENT_BYTES} bytes"));
    }
    let payload = Held::of(&Instruction { name, argument });
    call.perform(ScriptEffect::Command(Command::Own { faction: call.me(), payload }))
}

fn lead_fireteams(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    if call
        .progress
        .pending_effects
        .iter()
        .any(|script_effect| matches!(script_effect, ScriptEffect::Lead { .. }))
    {
        return Err("it can be called once in a cycle".into());
    }
    let (given, mut doctrine) =
        (args.options(2, &["odds", "retreat", "most"])?, Doctrine::default());
    doctrine.odds = given.get("odds")?.unwrap_or(150);
    doctrine.retreat = given.get("retreat")?.unwrap_or(doctrine.odds.min(50));
    doctrine.most = given.get("most")?.unwrap_or(doctrine.odds.max(400));
    doctrine.check().map_err(message_of)?;
    let mut objectives: Vec<PlanetKey> = args.get(1)?;
    objectives.sort();
    call.perform(ScriptEffect::Lead { doctrine, post: args.get(0)?, objectives })
}

fn fireteams(call: &mut Call<'_>, _: &mut Args<'_, '_>) -> Outcome {
    let mut teams = Vec::new();
    for team in call.context.fireteams().iter().flat_map(|all| all.teams()) {
        charge(10 + team.ships().len() / 16)?;
        let phase = match team.phase() {
            Phase::Staging(_) => "staging",
            Phase::Striking => "striking",
            Phase::Retreating => "retreating",
            _ => "gathering",
        };
        let ships = team.ships().iter().map(|&key| Ship { key, seen_at: PlanetKey::NONE });
        let ships = ships.collect::<Arc<[Ship]>>().to_script();
        teams.push([
            ("planet", team.planet().to_script()),
            ("phase", phase.into()),
            ("ships", ships),
        ]);
    }
    give(teams)
}

fn tell(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    // The high charge allows only a few notifications per call, so that no faction fills the
    // screen.
    charge(1_000)?;
    let (topic, text) = (args.get::<String>(0)?, args.get::<String>(1)?);
    check_name(&topic).and(check_text(&text)).map_err(message_of)?;
    let options = args.options(2, &["planet", "due"])?;
    let planet: Option<PlanetKey> = options.get("planet")?.flatten();
    planet.map(|key| call.planet(key)).transpose()?;
    let subject = format!("{} {}", call.me(), planet.unwrap_or_default());
    let mut notification = Notification::new(topic, subject, text);
    notification.planet = planet;
    notification.due =
        options.get::<u32>("due")?.map(|it| u64::from(it) * u64::from(TICKS_PER_SECOND));
    call.perform(ScriptEffect::Tell(notification))
}
