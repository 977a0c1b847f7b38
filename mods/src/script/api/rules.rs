//! Script functions for diplomacy, resources, victory, and events between mods.

use phalanx_sim::limits::{check_name, check_text};
use phalanx_sim::{Edit, FactionKey, Stance};

use super::function::{Function, function, message_of, named, one_of};
use crate::script::args::{Args, Outcome, give};
use crate::script::call::Call;
use crate::script::convert::pack;
use crate::script::hooks::{COMMAND, IN_PLAY, SYNCED};
use crate::script::meter::{ErrorMessage, charge};

/// The size limit for an event's argument, including its schema.
const MAX_EVENT_BYTES: usize = 1024;

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("stance(a, b)", IN_PLAY, "How two factions treat each other: \"hostile\", \"neutral\" or \"allied\".", stance),
    function("set_stance(a, b, stance)", SYNCED, "Sets that, for both factions' whole teams.", set_stance),
    function("resource(faction, resource)", IN_PLAY, "How much the faction has of \"metal\", \"science\" or a `[[resource]]`.", |call, args| give(call.world()?.resource(args.get(0)?, &resource(call, args.get(1)?)?).map_err(message_of)?)),
    function("add_resource(faction, resource, amount)", SYNCED, "Adds an amount, which may be negative. The result stays between 0 and the storage limit.", |call, args| add_resource(call, args, args.get(2)?)),
    function("spend(faction, resource, amount)", COMMAND, "Takes the amount and returns true or, if the faction has too little, takes nothing and returns false.", spend),
    function("refuse(text)", COMMAND, "Ends the command, undoes it, and tells the player why. Unlike `throw`, it is not a failure of the script.", refuse),
    function("declare_victory(faction)", SYNCED, "Ends the match with a win for the faction's team and its allies, unless it is over or the faction is defeated.", |call, args| declare(call, args.get(0)?, Edit::DeclareVictory)),
    function("declare_defeat(faction)", SYNCED, "Puts the faction's team out of the match, unless it is over.", |call, args| declare(call, args.get(0)?, Edit::DeclareDefeat)),
    function("emit(event, argument?)", SYNCED, "Calls `on_event` in every scripted faction of every mod. The argument is as for `request`, but of up to 1 KiB.", emit),
];

/// Returns `name` if it names a resource that can be spent.
pub(super) fn resource(call: &Call<'_>, name: String) -> Result<String, ErrorMessage> {
    one_of("resource", name, call.context.rules().resource_names())
}

fn stance(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let stance = call.world()?.stance(args.get(0)?, args.get(1)?);
    give(Stance::NAMES.iter().find(|it| Some(it.1) == stance).map(|it| it.0))
}

fn set_stance(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (a, b) = (args.get(0)?, args.get(1)?);
    let stance = named("stance", &args.get::<String>(2)?, &Stance::NAMES)?;
    call.world()?.check_stance(a, b).map_err(message_of)?;
    charge(20).and_then(|()| call.edit(Edit::SetStance(a, b, stance)))
}

fn add_resource(call: &mut Call<'_>, args: &Args<'_, '_>, amount: i64) -> Outcome {
    let (faction, resource) = (args.get(0)?, resource(call, args.get(1)?)?);
    call.edit(Edit::AddResource { faction, resource, amount })
}

fn spend(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (name, amount) = (resource(call, args.get(1)?)?, args.get::<u32>(2)?);
    if call.world()?.resource(args.get(0)?, &name).map_err(message_of)? < amount {
        return give(false);
    }
    add_resource(call, args, -i64::from(amount)).and(give(true))
}

fn refuse(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let text: String = args.get(0)?;
    check_text(&text).map_err(message_of)?;
    call.progress.refusal = Some(text.clone());
    Err(text)
}

fn declare(call: &mut Call<'_>, faction: FactionKey, edit: fn(FactionKey) -> Edit) -> Outcome {
    let world = call.world()?;
    if world.check_resign(faction).is_err() {
        return give(());
    }
    // Deciding the standings counts all ships. The charge is limited so that any hook can end a
    // match of any size.
    charge((world.planets().len() as u64 + world.ship_count() / 256).min(2_000))?;
    call.edit(edit(faction))
}

fn emit(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (name, argument) = (args.get::<String>(0)?, pack(&args.get(1)?)?);
    check_name(&name).map_err(message_of)?;
    if argument.size() > MAX_EVENT_BYTES {
        return Err(format!("the argument is past the limit of {MAX_EVENT_BYTES} bytes"));
    }
    charge(20 + argument.size() / 8)?;
    call.edit(Edit::Emit { name: format!("{}.{name}", call.script.pack), argument })
}
