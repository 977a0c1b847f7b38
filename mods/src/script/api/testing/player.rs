//! Test functions that read what a player is shown, and press that player's buttons.

use phalanx_engine::Refusal;
use phalanx_sim::{
    Button, Choice, Command, Content, FactionKey, ObjectiveStatus, PanelRow, Place,
    TICKS_PER_SECOND, Target, Widget,
};
use phalanx_text::{advise, quote};
use rhai::{Dynamic, Map};

use super::test_match;
use crate::script::api::function::one_of;
use crate::script::args::{Args, Outcome, ToScript, give};
use crate::script::call::Call;
use crate::script::meter::ErrorMessage;
use crate::script::thing::Ship;

const KINDS: [&str; 7] = ["panel", "dialog", "objective", "meter", "marker", "sound", "music"];

pub(super) fn widgets(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let kind = args.get::<Option<String>>(1)?;
    let kind = kind.map(|kind| one_of("kind", kind, KINDS.into_iter())).transpose()?;
    let all = call.world()?.widgets_for(Some(args.get(0)?));
    let wanted = all.filter(|widget| kind.as_ref().is_none_or(|it| it == kind_of(widget)));
    give(Vec::from_iter(wanted.map(describe)))
}

pub(super) fn widget(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let id: String = args.get(1)?;
    give(call.world()?.widgets_for(Some(args.get(0)?)).find(|it| it.id == id).map(describe))
}

fn kind_of(widget: &Widget) -> &'static str {
    match &widget.content {
        Content::Panel(panel) if panel.is_dialog => "dialog",
        Content::Panel(_) => "panel",
        Content::Objective(_) => "objective",
        Content::Meter(_) => "meter",
        Content::Marker(_) => "marker",
        Content::Sound(_) => "sound",
        Content::Music(_) => "music",
    }
}

fn describe(widget: &Widget) -> Dynamic {
    let mut map = Map::new();
    let mut set = |key: &str, value: Dynamic| _ = map.insert(key.into(), value);
    let filled = |text: &str| widget.fill(text).to_script();
    set("kind", kind_of(widget).to_script());
    set("id", widget.id.as_str().to_script());
    set("owner", widget.owner.to_script());
    match &widget.content {
        Content::Panel(panel) => {
            let (mut texts, mut meters) = (Vec::new(), Vec::new());
            for row in &panel.rows {
                match row {
                    PanelRow::Text(text) => texts.push(widget.fill(text)),
                    PanelRow::Meter(meter) => meters.push(meter.value),
                    PanelRow::Image(_) | PanelRow::Button(_) => {}
                }
            }
            let labels = |is_disabled| {
                let buttons = panel.buttons().filter(|it| it.is_disabled == is_disabled);
                Vec::from_iter(buttons.map(|it| filled(&it.label))).to_script()
            };
            set("title", filled(&panel.title));
            set("text", texts.join("\n").to_script());
            set("meters", meters.to_script());
            set("buttons", labels(false));
            set("disabled", labels(true));
        }
        Content::Objective(objective) => {
            let status = match objective.status {
                ObjectiveStatus::Active => "active",
                ObjectiveStatus::Done => "done",
                ObjectiveStatus::Failed => "failed",
            };
            set("text", filled(&objective.text));
            set("status", status.to_script());
            set("progress", objective.progress.to_script());
            set("goal", objective.goal.to_script());
            set("planet", objective.planet.to_script());
            set("due", objective.due.map(|tick| tick / u64::from(TICKS_PER_SECOND)).to_script());
        }
        Content::Meter(meter) => {
            set("label", filled(&meter.label));
            set("value", meter.value.to_script());
            set("most", meter.max.to_script());
        }
        Content::Marker(marker) => {
            set("label", filled(&marker.label));
            set("planet", marker.place.planet.to_script());
            set("point", marker.place.at.to_script());
            set("radius", marker.radius.to_script());
        }
        Content::Sound(asset) | Content::Music(asset) => set("asset", asset.as_str().to_script()),
    }
    Dynamic::from_map(map)
}

pub(super) fn choose(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    press(call, args)?.map_err(|refusal| format!("it was refused: {refusal}")).and_then(give)
}

pub(super) fn assert_refused(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    give(press(call, args)?.err().ok_or("the choice was accepted")?.to_string())
}

/// Returns the game's answer, or an error if the test asks for something that no player can send.
fn press(call: &mut Call<'_>, args: &Args<'_, '_>) -> Result<Result<(), Refusal>, ErrorMessage> {
    let faction = args.get(0)?;
    let (widget, button) = find_button(call, faction, &args.get::<String>(1)?)?;
    let choice = Choice::new(widget, button, target(call, args)?);
    let test_match = test_match(call)?;
    let seat = test_match.seat_of(faction)?;
    let answer = test_match.execute(Some(seat), Command::Choose { faction, choice });
    test_match.check_hooks().map(|()| answer)
}

fn find_button<'a>(
    call: &'a Call<'_>,
    faction: FactionKey,
    name: &str,
) -> Result<(&'a Widget, &'a Button), ErrorMessage> {
    let mut all = Vec::new();
    for widget in call.world()?.widgets_for(Some(faction)) {
        if let Content::Panel(panel) = &widget.content {
            all.extend(panel.buttons().map(|button| (widget, button, widget.fill(&button.label))));
        }
    }
    if let Some(labelled) = all.iter().find(|it| it.2 == name) {
        return Ok((labelled.0, labelled.1));
    }
    match Vec::from_iter(all.iter().filter(|it| it.1.command == name))[..] {
        [only] => Ok((only.0, only.1)),
        [] if all.is_empty() => {
            Err(format!("{} is shown no buttons", call.faction(faction)?.name()))
        }
        [] => {
            let known = all.iter().flat_map(|it| [it.2.as_str(), it.1.command.as_str()]);
            Err(format!("no button {} is shown. {}", quote(name), advise(name, known)))
        }
        [first, ..] => {
            Err(format!("several buttons run that command: give a label, such as {:?}", first.2))
        }
    }
}

fn target(call: &Call<'_>, args: &Args<'_, '_>) -> Result<Option<Target>, ErrorMessage> {
    if let Ok(ship) = args.get::<Ship>(2) {
        let planet = call.find(ship)?.map_or(ship.seen_at, |it| it.planet().key());
        return Ok(Some(Target::Ship(planet, ship.key)));
    }
    let point: Option<_> = args.get(3)?;
    Ok(args.get::<Option<_>>(2)?.map(|planet| match point {
        Some(at) => Target::Point(Place { planet, at }),
        None => Target::Planet(planet),
    }))
}
