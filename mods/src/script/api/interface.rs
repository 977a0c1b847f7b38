//! Script functions that show panels, dialogs, objectives, meters, markers and sounds to players.

use std::collections::BTreeMap;

use phalanx_engine::State;
use phalanx_sim::{
    AssetKind, Button, Colour, Content, Edit, FactionKey, Marker, Meter, Objective,
    ObjectiveStatus, Panel, PanelRow, Place, TICKS_PER_SECOND, TargetKind, Widget,
};
use rhai::{Array, Dynamic, Map};

use super::function::{Function, format_value, function, message_of, named};
use super::orders::place;
use super::rules::resource;
use crate::colour;
use crate::script::args::{Args, FromScript, Options, Outcome, unknown};
use crate::script::call::Call;
use crate::script::convert::pack;
use crate::script::hooks::{COMMAND, STAGE, SYNCED};
use crate::script::meter::{ErrorMessage, charge};

/// How long a sound stays in the state, so that a player whose window skips steps still hears it.
const SOUND_SECONDS: u32 = 2;

const STATUSES: [(&str, ObjectiveStatus); 3] = [
    ("active", ObjectiveStatus::Active),
    ("done", ObjectiveStatus::Done),
    ("failed", ObjectiveStatus::Failed),
];

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("show_panel(audience, panel, values?)", STAGE | COMMAND, "Shows a `[[panel]]` to the player of the faction `audience`, or with `()` to everybody. `values` is a map of what its rows refer to. Call it again to change them. The panel's name is its id.", show_panel),
    function("ask(audience, text, choices, options?)", STAGE | COMMAND, "Opens a dialog. Each choice is a map of `label` and `command`, and any of `value`, `description`, `cost` (a map of resources to amounts), `target` (\"planet\", \"point\" or \"ship\") and `enabled`. The options are `title`, `image`, `id` (by default the text's start), `values`, and `seconds`, after which the first free choice is made for the player.", ask),
    function("set_objective(audience, id, text, options?)", SYNCED, "Adds or changes an objective. The options are `status` (\"active\", \"done\" or \"failed\"), `progress`, `goal`, `planet`, `due` (the game-second that it counts down to), `values` and `seconds`, after which it disappears.", set_objective),
    function("set_meter(audience, id, label, value, most, options?)", SYNCED, "Adds or changes a score meter. The options are `colour` (a faction, or a text such as \"#ffd040\"), `values` and `seconds`.", set_meter),
    function("set_marker(audience, id, planet, point, options?)", SYNCED, "Adds or changes a marker in the world. The options are `radius` (which makes it an area), `label`, `colour`, `image`, `values` and `seconds`.", set_marker),
    function("play_sound(audience, sound)", SYNCED, "Plays one of the mod's sounds, by its path.", play_sound),
    function("play_music(audience, music)", SYNCED, "Plays one of the mod's sounds as music, until `hide(audience, \"music\")`.", play_music),
    function("hide(audience, id)", SYNCED, "Removes what `me` shows under this id. With `()`, it removes it for every player.", |call, args| call.edit(Edit::Hide { id: args.get(1)?, audience: args.get(0)? })),
];

/// Shows `content` to the audience in the first argument, with the `values` and `seconds` in
/// `options`.
fn show(
    call: &mut Call<'_>,
    args: &Args<'_, '_>,
    id: String,
    content: Content,
    options: &Options,
) -> Outcome {
    let mut widget = Widget::new(id, args.get(0)?, content);
    widget.values = values(call, options.get("values")?)?;
    widget.expires_at = options.get("seconds")?.map(|it| call.context.time().1 + ticks(it));
    put_up(call, widget)
}

fn put_up(call: &mut Call<'_>, widget: Widget) -> Outcome {
    charge(60 + widget.to_bytes().len() / 8)?;
    call.world()?.check_show(call.me(), &widget).map_err(message_of)?;
    call.edit(Edit::Show(widget))
}

fn ticks(seconds: u32) -> u64 {
    u64::from(seconds) * u64::from(TICKS_PER_SECOND)
}

fn values(call: &Call<'_>, map: Option<Map>) -> Result<BTreeMap<String, String>, ErrorMessage> {
    let entries = map.unwrap_or_default().into_iter();
    entries.map(|(key, value)| Ok((key.to_string(), format_value(call, &value)?))).collect()
}

/// The name of the asset that a script means by a path.
fn asset(call: &Call<'_>, path: &str, kind: AssetKind) -> Result<String, ErrorMessage> {
    let assets = &call.context.rules().mods.assets;
    assets.find(&call.script.pack, path, kind).map(String::from).map_err(message_of)
}

fn colour(options: &Options) -> Result<Option<Colour>, ErrorMessage> {
    let Some(value) = options.get::<Dynamic>("colour")?.filter(|it| !it.is_unit()) else {
        return Ok(None);
    };
    let rgb = || String::from_script(&value).and_then(|it| colour::parse(&it)).map(Colour::Rgb);
    let colour = FactionKey::from_script(&value).map(Colour::Of).or_else(rgb);
    colour
        .map(Some)
        .ok_or_else(|| "`colour` must be a faction, or a text such as \"#ffd040\"".into())
}

fn show_panel(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (name, layouts) = (args.get::<String>(1)?, &call.context.rules().panels);
    charge(layouts.len() / 16)?;
    let layout = layouts.iter().find(|layout| layout.name == name);
    let layout =
        layout.ok_or_else(|| unknown("panel", &name, layouts.iter().map(|it| &*it.name)))?;
    let values = values(call, args.get(2)?)?;
    let panel = layout.fill(&values).map_err(message_of)?;
    let mut widget = Widget::new(name, args.get(0)?, Content::Panel(panel));
    widget.values = values;
    put_up(call, widget)
}

fn ask(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let options = args.options(3, &["title", "image", "id", "values", "seconds"])?;
    let (text, choices) = (args.get::<String>(1)?, args.get::<Array>(2)?);
    if choices.is_empty() {
        return Err("a dialog needs at least one choice".into());
    }
    let id = options.get("id")?.unwrap_or_else(|| text.chars().take(40).collect());
    let mut panel = Panel::default();
    (panel.title, panel.is_dialog) = (options.get("title")?.unwrap_or_default(), true);
    if let Some(path) = options.get::<String>("image")? {
        panel.rows.push(PanelRow::Image(asset(call, &path, AssetKind::Image)?));
    }
    panel.rows.push(PanelRow::Text(text));
    for choice in &choices {
        panel.rows.push(PanelRow::Button(button(call, choice)?));
    }
    show(call, args, id, Content::Panel(panel), &options)
}

fn button(call: &Call<'_>, choice: &Dynamic) -> Result<Button, ErrorMessage> {
    let keys = ["label", "command", "value", "description", "cost", "target", "enabled"];
    let given = Options::new(Map::convert("each choice", choice)?, &keys)?;
    let needed = |key| given.get::<String>(key)?.ok_or(format!("each choice needs a `{key}`"));
    let mut button = Button::new(needed("label")?, needed("command")?);
    button.description = given.get("description")?.unwrap_or_default();
    button.value = given.get::<Dynamic>("value")?.as_ref().map(pack).transpose()?;
    button.is_disabled = given.get("enabled")? == Some(false);
    if let Some(kind) = given.get::<String>("target")? {
        button.target = Some(named("target", &kind, &TargetKind::NAMES)?);
    }
    for (name, amount) in given.get::<Map>("cost")?.unwrap_or_default() {
        button.cost.insert(resource(call, name.to_string())?, u32::convert(&name, &amount)?);
    }
    Ok(button)
}

fn set_objective(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let keys = ["status", "progress", "goal", "planet", "due", "values", "seconds"];
    let (options, mut objective) = (args.options(3, &keys)?, Objective::default());
    objective.text = args.get(2)?;
    if let Some(status) = options.get::<String>("status")? {
        objective.status = named("status", &status, &STATUSES)?;
    }
    objective.progress = options.get("progress")?.unwrap_or(0);
    objective.goal = options.get("goal")?.unwrap_or(0);
    objective.planet = options.get("planet")?.flatten();
    objective.due = options.get("due")?.map(ticks);
    show(call, args, args.get(1)?, Content::Objective(objective), &options)
}

fn set_meter(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (options, mut meter) =
        (args.options(5, &["colour", "values", "seconds"])?, Meter::default());
    (meter.label, meter.value, meter.max) = (args.get(2)?, args.get(3)?, args.get(4)?);
    meter.colour = colour(&options)?;
    show(call, args, args.get(1)?, Content::Meter(meter), &options)
}

fn set_marker(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let options = args.options(4, &["radius", "label", "colour", "image", "values", "seconds"])?;
    let mut marker = Marker::new(Place { planet: args.get(2)?, at: place(args, 3)? });
    marker.radius = options.get("radius")?.unwrap_or_default();
    marker.label = options.get("label")?.unwrap_or_default();
    marker.colour = colour(&options)?;
    marker.image =
        options.get::<String>("image")?.map(|it| asset(call, &it, AssetKind::Image)).transpose()?;
    show(call, args, args.get(1)?, Content::Marker(marker), &options)
}

fn play_sound(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let name = asset(call, &args.get::<String>(1)?, AssetKind::Audio)?;
    // An id is short, so a long path is told from others by its end.
    let id = name.chars().skip(name.chars().count().saturating_sub(60)).collect::<String>();
    let mut widget = Widget::new(id, args.get(0)?, Content::Sound(name));
    widget.expires_at = Some(call.context.time().1 + ticks(SOUND_SECONDS));
    put_up(call, widget)
}

fn play_music(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let music = Content::Music(asset(call, &args.get::<String>(1)?, AssetKind::Audio)?);
    put_up(call, Widget::new("music", args.get(0)?, music))
}
