//! The functions that only a mod's tests can call.

mod player;

use phalanx_engine::state::Dynamic as Held;
use phalanx_sim::{Command, FactionKey, TICKS_PER_SECOND};
use phalanx_text::quote;
use rhai::Dynamic;

use super::function::{Function, function, message_of};
use crate::script::args::{Args, Outcome, ToScript, give, unknown};
use crate::script::call::{Call, Instruction};
use crate::script::convert::{pack, unpack};
use crate::script::fields::Fields;
use crate::script::hooks::COMMAND;
use crate::script::meter::ErrorMessage;
use crate::script::store::Store;
use crate::script::testing::TestMatch;
use crate::script::thing::{are_equal, show};

#[rustfmt::skip]
pub(in crate::script) const TEST_FUNCTIONS: &[Function] = &[
    function("assert(condition, message?)", COMMAND, "Fails the test unless `condition` is true.", assert),
    function("assert_eq(actual, expected, message?)", COMMAND, "Fails the test, and shows both values, unless they are equal.", assert_eq),
    function("wait(seconds)", COMMAND, "Plays the match for this many game-seconds, with the host's planners.", |call, args| wait(call, u64::from(args.get::<u32>(0)?) * u64::from(TICKS_PER_SECOND))),
    function("wait_ticks(ticks)", COMMAND, "Plays the match for this many ticks.", |call, args| wait(call, args.get::<u32>(0)?.into())),
    function("faction(name)", COMMAND, "The faction of this name.", faction),
    function("planet(name)", COMMAND, "The planet of this name.", planet),
    function("act_as(faction)", COMMAND, "Makes `me` this faction for the rest of the test.", act_as),
    function("seat_player(faction)", COMMAND, "Lets a player join in the faction's seat. This takes one tick.", seat_player),
    function("run_command(faction, name, argument?)", COMMAND, "Runs `do_NAME(argument)` of a scripted faction at once.", run_command),
    function("data_of(faction)", COMMAND, "A map with a copy of a scripted faction's `data`.", |call, args| unpack(scripted_data(call, args.get(0)?)?)),
    function("shared_of(faction)", COMMAND, "A map with a copy of the `shared` fields of a scripted faction's kind.", shared_of),
    function("set_data(faction, name, value)", COMMAND, "Sets a field of a scripted faction's `data`.", set_data),
    function("logged()", COMMAND, "A list of the texts that the mods' scripts have logged so far.", |call, _| give(test_match(call)?.logged())),
    function("notifications(faction)", COMMAND, "A list of the notifications that the faction's player has now, each a map of `topic`, `text`, `planet` and `due`.", notifications),
    function("widgets(faction, kind?)", COMMAND, "A list of what the faction's player is shown, oldest first. Each is a [map](mod-testing.md#what-a-player-is-shown). `kind` is \"panel\", \"dialog\", \"objective\", \"meter\", \"marker\", \"sound\" or \"music\".", player::widgets),
    function("widget(faction, id)", COMMAND, "The one of those that has this id, or `()`.", player::widget),
    function("choose(faction, button, target?, point?)", COMMAND, "Presses a button of a panel or a dialog for the faction's player, by its label or its command's name. The target is a ship, a planet, or a planet and a point. The test fails if the choice is refused.", player::choose),
    function("assert_refused(faction, button, target?, point?)", COMMAND, "Like `choose`, but the test fails unless the choice is refused. It returns the reason, as text.", player::assert_refused),
    function("winner()", COMMAND, "The name of the team or the faction that has won, or `()`.", |call, _| give(call.world()?.winner())),
];

/// Returns the test's match. What the test has logged so far goes to the match's log first, so that
/// the lines stay in order.
fn test_match<'a>(call: &'a mut Call<'_>) -> Result<&'a mut TestMatch, ErrorMessage> {
    let test_match = call.context.test_match().ok_or("it is only for tests")?;
    test_match.add_to_log(call.invocation, std::mem::take(&mut call.progress.logged));
    call.progress.routes = None;
    Ok(test_match)
}

/// Formats a value for a failure's message, in which a text must not look like a number.
fn shown(call: &Call<'_>, value: &Dynamic) -> String {
    let mut text = String::new();
    show(value, call.context.world(), &mut text);
    if value.is_string() { format!("{text:?}") } else { text }
}

fn assert(_: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    match (args.get::<bool>(0)?, args.get::<Option<String>>(1)?) {
        (true, _) => give(()),
        (false, message) => Err(message.unwrap_or_else(|| "the condition is false".into())),
    }
}

fn assert_eq(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let message = args.get::<Option<String>>(2)?.map(|it| it + ": ").unwrap_or_default();
    if are_equal(args.values[0], args.values[1]) {
        return give(());
    }
    let (actual, expected) = (shown(call, args.values[0]), shown(call, args.values[1]));
    Err(format!("{message}got {actual}, expected {expected}"))
}

fn wait(call: &mut Call<'_>, ticks: u64) -> Outcome {
    test_match(call)?.wait(ticks).and_then(give)
}

fn faction(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (name, factions) = (args.get::<String>(0)?, call.world()?.factions());
    let found = factions.clone().find(|faction| faction.name() == name);
    give(found.ok_or_else(|| unknown("faction", &name, factions.map(|it| it.name())))?.key())
}

fn planet(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (name, planets) = (args.get::<String>(0)?, call.world()?.planets());
    let found = planets.clone().find(|planet| planet.name() == name);
    give(found.ok_or_else(|| unknown("planet", &name, planets.map(|it| it.name())))?.key())
}

fn act_as(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    test_match(call)?.acting = args.get(0)?;
    give(())
}

fn seat_player(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    test_match(call)?.seat_player(args.get(0)?).and_then(give)
}

fn scripted_data<'a>(call: &'a Call<'_>, key: FactionKey) -> Result<&'a Held, ErrorMessage> {
    let faction = call.faction(key)?;
    match call.context.rules().mods.of_kind(faction.kind()) {
        Some(_) => Ok(faction.encoded_data()),
        None => Err(format!("{} is not a scripted faction", quote(faction.name()))),
    }
}

fn run_command(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let faction = args.get(0)?;
    scripted_data(call, faction)?;
    let payload = Held::of(&Instruction { name: args.get(1)?, argument: pack(&args.get(2)?)? });
    let test_match = test_match(call)?;
    test_match.execute(None, Command::Own { faction, payload }).map_err(message_of)?;
    test_match.check_hooks().and_then(give)
}

fn shared_of(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (faction, world) = (call.faction(args.get(0)?)?, call.world()?);
    scripted_data(call, faction.key())?;
    let declared = world.rules().mods.of_kind(faction.kind()).map(|script| &script.shared);
    give(world.shared_by(faction.kind()).or(declared).map(unpack).transpose()?)
}

fn set_data(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let faction = args.get(0)?;
    let old = scripted_data(call, faction)?;
    let mut fields = Fields::open(old)?;
    fields.set(&args.get::<String>(1)?, args.values[2])?;
    let new = fields.check_size(Store::Data, fields.onto(old)?)?;
    test_match(call)?.set_data(faction, new);
    give(())
}

fn notifications(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let all = test_match(call)?.notifications(args.get(0)?)?.into_iter();
    give(Vec::from_iter(all.map(|it| {
        [
            ("topic", it.topic.to_script()),
            ("text", it.text.to_script()),
            ("planet", it.planet.to_script()),
            ("due", it.due.map(|tick| tick / u64::from(TICKS_PER_SECOND)).to_script()),
        ]
    })))
}
