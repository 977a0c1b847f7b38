//! Mods' panels, dialogs and objectives, for a player at a terminal.

mod announcer;
mod choose;
mod text;

pub(crate) use announcer::Announcer;
pub(crate) use choose::choose;
use phalanx_sim::{Content, FactionKey, Panel, Widget, World};
pub(crate) use text::list;

pub(crate) const HELP: &str = "\
with mods:
/panels              list dialogs, panels and their buttons, objectives, meters and resources
/choose [PANEL] N [PLANET [X Y]]   press button N, by default in the oldest dialog";

/// A panel or a dialog, and the word that the player types for it.
struct NamedPanel<'a> {
    name: String,
    widget: &'a Widget,
    panel: &'a Panel,
}

/// The panels and dialogs that `own` sees, oldest first.
fn panels(world: &World, own: FactionKey) -> Vec<NamedPanel<'_>> {
    let mut all = Vec::<NamedPanel<'_>>::new();
    for widget in world.widgets_for(Some(own)) {
        let Content::Panel(panel) = &widget.content else { continue };
        let mut name = widget.id.to_lowercase().replace(char::is_whitespace, "-");
        // A name must differ from the others, and from a button's number.
        while name.parse::<usize>().is_ok() || all.iter().any(|it| it.name == name) {
            name = format!("{name}@{}", widget.owner.number());
        }
        all.push(NamedPanel { name, widget, panel });
    }
    all
}
